//! A wrong solution. Its answers are right, but a tree makes each access O(log n).

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use crate::Put;

pub struct LruCache<K, V> {
    /// Each key's value, and the number of its latest access.
    entries: HashMap<K, (V, u64)>,
    /// The keys, by the number of their latest access.
    order: BTreeMap<u64, K>,
    accesses: u64,
    capacity: usize,
}

impl<K: Hash + Eq + Clone, V> LruCache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: HashMap::new(), order: BTreeMap::new(), accesses: 0, capacity }
    }

    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        if self.capacity == 0 {
            return Put::Refused(key, value);
        }
        let result = match self.remove(&key) {
            Some(old) => Put::Replaced(old),
            None if self.len() < self.capacity => Put::Inserted,
            None => self.pop().map_or(Put::Inserted, |(key, value)| Put::Evicted(key, value)),
        };
        self.accesses += 1;
        self.order.insert(self.accesses, key.clone());
        self.entries.insert(key, (value, self.accesses));
        result
    }

    pub fn get(&mut self, key: &K) -> Option<&V> {
        let (value, latest) = self.entries.get_mut(key)?;
        let key = self.order.remove(latest)?;
        self.accesses += 1;
        *latest = self.accesses;
        self.order.insert(self.accesses, key);
        Some(value)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn keys(&self) -> Vec<&K> {
        self.order.values().rev().collect()
    }

    pub fn peek(&self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|(value, _)| value)
    }

    pub fn contains(&self, key: &K) -> bool {
        self.entries.contains_key(key)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (value, latest) = self.entries.remove(key)?;
        self.order.remove(&latest);
        Some(value)
    }

    pub fn pop(&mut self) -> Option<(K, V)> {
        let (_, key) = self.order.pop_first()?;
        let (value, _) = self.entries.remove(&key)?;
        Some((key, value))
    }

    pub fn resize(&mut self, capacity: usize) {
        self.capacity = capacity;
        while self.len() > capacity {
            self.pop();
        }
    }
}
