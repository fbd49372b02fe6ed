//! The cache, for one thread.
//!
//! All entries are in one doubly linked list, sorted by frequency and then by recency, so the
//! victim is always at the back. A use raises a frequency by exactly one. So the entry's new place
//! is in front of the newest entry of the next frequency, or failing that, of its own.

use std::collections::HashMap;
use std::hash::Hash;
use std::{iter, mem};

use crate::Put;

/// The list is a ring through this node. Its `prev` is the next victim.
const SENTINEL: usize = 0;

struct Node<K, V> {
    entry: Option<(K, V)>,
    /// 0 in the sentinel.
    frequency: u64,
    prev: usize,
    next: usize,
}

impl<K, V> Node<K, V> {
    const EMPTY: Self = Self { entry: None, frequency: 0, prev: SENTINEL, next: SENTINEL };
}

/// A map of bounded size that makes room by dropping the entry used least often, and of those the
/// one used longest ago. A new key has been used once.
pub struct LfuCache<K, V> {
    index: HashMap<K, usize>,
    /// The newest node of each frequency that some entry has.
    newest: HashMap<u64, usize>,
    nodes: Vec<Node<K, V>>,
    free: Vec<usize>,
    capacity: usize,
}

impl<K: Hash + Eq + Clone, V> LfuCache<K, V> {
    /// A cache of at most `capacity` entries, which may be anything from 0 to `usize::MAX`.
    pub fn new(capacity: usize) -> Self {
        let (index, newest) = (HashMap::new(), HashMap::new());
        Self { index, newest, nodes: vec![Node::EMPTY], free: Vec::new(), capacity }
    }

    /// Stores `value` under `key`. This is a use. O(1).
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        if let Some(&node) = self.index.get(&key) {
            return Put::Replaced(mem::replace(self.touch(node), value));
        }
        if self.capacity == 0 {
            return Put::Refused(key, value);
        }
        // Before the newcomer goes in, or it could be its own victim.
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

    /// The value of `key`. This is a use. O(1).
    pub fn get(&mut self, key: &K) -> Option<&V> {
        let node = *self.index.get(key)?;
        Some(self.touch(node))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The keys, from the most used to the least, and among equals the most recent first.
    pub fn keys(&self) -> Vec<&K> {
        let ring = iter::successors(Some(&self.nodes[SENTINEL]), |node| self.nodes.get(node.next));
        ring.skip(1).map_while(|node| node.entry.as_ref()).map(|(key, _)| key).collect()
    }

    /// The value of `key`. This is not a use. O(1).
    pub fn peek(&self, key: &K) -> Option<&V> {
        self.nodes[*self.index.get(key)?].entry.as_ref().map(|(_, value)| value)
    }

    /// Whether `key` is present. This is not a use. O(1).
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

    fn touch(&mut self, node: usize) -> &mut V {
        let Node { frequency, next, .. } = self.nodes[node];
        self.unlink(node);
        // If it was alone at its frequency, it can stay where it was.
        let head_of_old = self.newest.get(&frequency).copied().unwrap_or(next);
        self.link(node, frequency + 1, head_of_old);
        &mut self.nodes[node].entry.as_mut().expect("an indexed node is in use").1
    }

    fn take(&mut self, node: usize) -> Option<(K, V)> {
        let (key, value) = self.nodes[node].entry.take()?;
        self.index.remove(&key);
        self.unlink(node);
        self.free.push(node);
        Some((key, value))
    }

    /// Makes `node` the newest of `frequency`. If it is the only one, it goes before `fallback`.
    fn link(&mut self, node: usize, frequency: u64, fallback: usize) {
        let next = self.newest.insert(frequency, node).unwrap_or(fallback);
        let prev = mem::replace(&mut self.nodes[next].prev, node);
        self.nodes[prev].next = node;
        let linked = &mut self.nodes[node];
        (linked.frequency, linked.prev, linked.next) = (frequency, prev, next);
    }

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
