//! An LRU cache for one thread: a hash map that points into a doubly linked list.
//!
//! A map finds an entry in O(1), but keeps no order. A doubly linked list keeps an order and moves
//! an entry in O(1), but cannot look one up. So the map's values are the list's nodes. The nodes
//! live in a `Vec` and link to each other by index, which needs neither `unsafe` nor reference
//! counting.

use std::collections::HashMap;
use std::hash::Hash;
use std::{iter, mem};

use crate::Put;

/// The index of a dummy node that makes the list circular, so that every entry has two neighbours
/// and there are no special cases. Its `next` is the most recently used entry, and its `prev` the
/// least.
const SENTINEL: usize = 0;

struct Node<K, V> {
    /// `None` in the sentinel and in free nodes. The key is stored here too, so that eviction can
    /// remove it from the map.
    entry: Option<(K, V)>,
    prev: usize,
    next: usize,
}

impl<K, V> Node<K, V> {
    const EMPTY: Self = Self { entry: None, prev: SENTINEL, next: SENTINEL };
}

/// A map of bounded size that evicts the least recently used entry when it is full.
///
/// `get` and `put` count as an access to their key. No other method changes the eviction order.
pub struct LruCache<K, V> {
    /// The index in `nodes` of each key's node.
    index: HashMap<K, usize>,
    nodes: Vec<Node<K, V>>,
    /// The indices of nodes that hold no entry, which are reused before `nodes` grows.
    free: Vec<usize>,
    capacity: usize,
}

impl<K: Hash + Eq + Clone, V> LruCache<K, V> {
    /// A cache of at most `capacity` entries, which may be anything from 0 to `usize::MAX`.
    pub fn new(capacity: usize) -> Self {
        Self { index: HashMap::new(), nodes: vec![Node::EMPTY], free: Vec::new(), capacity }
    }

    /// Stores `value` under `key`, which becomes the most recently used. O(1).
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        if let Some(&node) = self.index.get(&key) {
            self.move_to_front(node);
            let (_, stored) = self.nodes[node].entry.as_mut().expect("an indexed node is in use");
            return Put::Replaced(mem::replace(stored, value));
        }
        if self.capacity == 0 {
            return Put::Refused(key, value);
        }
        let evicted = if self.len() == self.capacity { self.pop() } else { None };
        let node = self.free_node();
        self.index.insert(key.clone(), node);
        self.nodes[node].entry = Some((key, value));
        self.link_at_front(node);
        evicted.map_or(Put::Inserted, |(key, value)| Put::Evicted(key, value))
    }

    /// The value of `key`, which becomes the most recently used. O(1).
    pub fn get(&mut self, key: &K) -> Option<&V> {
        let node = *self.index.get(key)?;
        self.move_to_front(node);
        self.value(node)
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The keys, from the most recently used to the least.
    pub fn keys(&self) -> Vec<&K> {
        let list = iter::successors(Some(&self.nodes[SENTINEL]), |node| self.nodes.get(node.next));
        list.skip(1).map_while(|node| node.entry.as_ref()).map(|(key, _)| key).collect()
    }

    /// The value of `key`. Does not count as an access. O(1).
    pub fn peek(&self, key: &K) -> Option<&V> {
        self.value(*self.index.get(key)?)
    }

    /// Whether `key` is present. Does not count as an access. O(1).
    pub fn contains(&self, key: &K) -> bool {
        self.index.contains_key(key)
    }

    /// Removes `key`, and returns its value. O(1).
    pub fn remove(&mut self, key: &K) -> Option<V> {
        let node = *self.index.get(key)?;
        self.take(node).map(|(_, value)| value)
    }

    /// Removes the least recently used entry. O(1).
    pub fn pop(&mut self) -> Option<(K, V)> {
        self.take(self.nodes[SENTINEL].prev)
    }

    /// Changes the capacity, and drops the least recently used entries that no longer fit.
    pub fn resize(&mut self, capacity: usize) {
        self.capacity = capacity;
        while self.len() > capacity {
            self.pop();
        }
    }

    fn value(&self, node: usize) -> Option<&V> {
        self.nodes[node].entry.as_ref().map(|(_, value)| value)
    }

    /// Returns the index of an unused node, and adds one if there is none.
    fn free_node(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node::EMPTY);
            self.nodes.len() - 1
        })
    }

    /// Removes the entry in `node`, or returns `None` for the sentinel. Every removal goes through
    /// here, so the map and the list always agree.
    fn take(&mut self, node: usize) -> Option<(K, V)> {
        let (key, value) = self.nodes[node].entry.take()?;
        self.index.remove(&key);
        self.unlink(node);
        self.free.push(node);
        Some((key, value))
    }

    fn move_to_front(&mut self, node: usize) {
        self.unlink(node);
        self.link_at_front(node);
    }

    /// Takes `node` out of the list, by linking its neighbours to each other.
    fn unlink(&mut self, node: usize) {
        let Node { prev, next, .. } = self.nodes[node];
        self.nodes[prev].next = next;
        self.nodes[next].prev = prev;
    }

    /// Inserts `node` just after the sentinel, as the most recently used.
    fn link_at_front(&mut self, node: usize) {
        let newest = self.nodes[SENTINEL].next;
        self.nodes[node].prev = SENTINEL;
        self.nodes[node].next = newest;
        self.nodes[newest].prev = node;
        self.nodes[SENTINEL].next = node;
    }
}
