//! An LFU cache for one thread, with every operation in O(1).
//!
//! All entries are in one doubly linked list, sorted by frequency and then by recency, so the entry
//! to evict is always at the back. An access raises a frequency by exactly one. So the entry moves
//! in front of the newest entry of the next frequency or, if there is none, in front of the newest
//! of its old frequency. A map from each frequency to its newest node finds both places without a
//! search.

use std::collections::HashMap;
use std::hash::Hash;
use std::{iter, mem};

use crate::Put;

/// The index of a dummy node that makes the list circular. Its `prev` is the next entry to be
/// evicted.
const SENTINEL: usize = 0;

struct Node<K, V> {
    /// `None` in the sentinel and in free nodes.
    entry: Option<(K, V)>,
    /// How often the entry was accessed. It is 0 in the sentinel, which therefore matches no entry.
    frequency: u64,
    prev: usize,
    next: usize,
}

impl<K, V> Node<K, V> {
    const EMPTY: Self = Self { entry: None, frequency: 0, prev: SENTINEL, next: SENTINEL };
}

/// A map of bounded size that evicts the least frequently used entry when it is full. A tie goes
/// against the least recently used. A new key has a frequency of 1.
pub struct LfuCache<K, V> {
    /// The index in `nodes` of each key's node.
    index: HashMap<K, usize>,
    /// For each frequency that some entry has, the most recently used node with that frequency.
    newest: HashMap<u64, usize>,
    nodes: Vec<Node<K, V>>,
    /// The indices of nodes that hold no entry, which are reused before `nodes` grows.
    free: Vec<usize>,
    capacity: usize,
}

impl<K: Hash + Eq + Clone, V> LfuCache<K, V> {
    /// A cache of at most `capacity` entries, which may be anything from 0 to `usize::MAX`.
    pub fn new(capacity: usize) -> Self {
        Self {
            index: HashMap::new(),
            newest: HashMap::new(),
            nodes: vec![Node::EMPTY],
            free: Vec::new(),
            capacity,
        }
    }

    /// Stores `value` under `key`. Counts as an access. O(1).
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        if let Some(&node) = self.index.get(&key) {
            return Put::Replaced(mem::replace(self.record_access(node), value));
        }
        if self.capacity == 0 {
            return Put::Refused(key, value);
        }
        // Evict before inserting. The new entry has the lowest frequency, so it could be evicted
        // itself.
        let evicted = if self.len() == self.capacity { self.pop() } else { None };
        let node = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node::EMPTY);
            self.nodes.len() - 1
        });
        self.index.insert(key.clone(), node);
        self.nodes[node].entry = Some((key, value));
        self.link(node, 1, SENTINEL);
        evicted.map_or(Put::Inserted, |(key, value)| Put::Evicted(key, value))
    }

    /// The value of `key`. Counts as an access. O(1).
    pub fn get(&mut self, key: &K) -> Option<&V> {
        let node = *self.index.get(key)?;
        Some(self.record_access(node))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The keys, from the highest frequency to the lowest, and within one frequency the most recent
    /// first.
    pub fn keys(&self) -> Vec<&K> {
        let list = iter::successors(Some(&self.nodes[SENTINEL]), |node| self.nodes.get(node.next));
        list.skip(1).map_while(|node| node.entry.as_ref()).map(|(key, _)| key).collect()
    }

    /// The value of `key`. Does not count as an access. O(1).
    pub fn peek(&self, key: &K) -> Option<&V> {
        self.nodes[*self.index.get(key)?].entry.as_ref().map(|(_, value)| value)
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

    /// Removes the entry that would be evicted next. O(1).
    pub fn pop(&mut self) -> Option<(K, V)> {
        self.take(self.nodes[SENTINEL].prev)
    }

    /// Changes the capacity, and evicts the entries that no longer fit.
    pub fn resize(&mut self, capacity: usize) {
        self.capacity = capacity;
        while self.len() > capacity {
            self.pop();
        }
    }

    /// Raises the frequency of `node` by one, moves it to its new position, and returns its value.
    fn record_access(&mut self, node: usize) -> &mut V {
        let Node { frequency, next, .. } = self.nodes[node];
        self.unlink(node);
        // If no other node has its old frequency, its old position is still in order.
        let front_of_old_frequency = self.newest.get(&frequency).copied().unwrap_or(next);
        self.link(node, frequency + 1, front_of_old_frequency);
        &mut self.nodes[node].entry.as_mut().expect("an indexed node is in use").1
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

    /// Inserts `node` as the newest of `frequency`. If no other node has that frequency, it goes in
    /// front of `fallback`.
    fn link(&mut self, node: usize, frequency: u64, fallback: usize) {
        let next = self.newest.insert(frequency, node).unwrap_or(fallback);
        let prev = mem::replace(&mut self.nodes[next].prev, node);
        self.nodes[prev].next = node;
        self.nodes[node].frequency = frequency;
        self.nodes[node].prev = prev;
        self.nodes[node].next = next;
    }

    /// Takes `node` out of the list, and updates `newest` if it pointed to that node.
    fn unlink(&mut self, node: usize) {
        let Node { frequency, prev, next, .. } = self.nodes[node];
        self.nodes[prev].next = next;
        self.nodes[next].prev = prev;
        if self.newest[&frequency] != node {
            return;
        }
        if self.nodes[next].frequency == frequency {
            self.newest.insert(frequency, next);
        } else {
            self.newest.remove(&frequency);
        }
    }
}
