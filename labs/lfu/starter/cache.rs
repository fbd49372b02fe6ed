//! An LFU cache for one thread.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::hash::Hash;
use std::marker::PhantomData;

use crate::Put;

/// A map of bounded size that evicts the least frequently used entry when it is full. A tie goes
/// against the least recently used. A new key has a frequency of 1.
///
/// `get` and `put` count as an access to their key. No other method changes the eviction order.
///
/// Memory must follow the most entries that it has held at once, and not the capacity or the number
/// of calls. It need not shrink. O(1) is amortised, so an occasional rehash is fine.
pub struct LfuCache<K, V> {
    replace_with_your_fields: PhantomData<(K, V)>,
}

impl<K: Hash + Eq + Clone, V> LfuCache<K, V> {
    /// A cache of at most `capacity` entries, which may be anything from 0 to `usize::MAX`.
    pub fn new(capacity: usize) -> Self {
        todo!()
    }

    /// Stores `value` under `key`. Counts as an access. O(1).
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        todo!()
    }

    /// The value of `key`. Counts as an access. O(1).
    pub fn get(&mut self, key: &K) -> Option<&V> {
        todo!()
    }

    /// The number of entries. O(1).
    pub fn len(&self) -> usize {
        todo!()
    }

    /// Whether there are no entries. O(1).
    pub fn is_empty(&self) -> bool {
        todo!()
    }

    /// The keys, from the highest frequency to the lowest, and within one frequency the most recent
    /// first.
    pub fn keys(&self) -> Vec<&K> {
        todo!()
    }

    /// The value of `key`. Does not count as an access. O(1).
    pub fn peek(&self, key: &K) -> Option<&V> {
        todo!()
    }

    /// Whether `key` is present. Does not count as an access. O(1).
    pub fn contains(&self, key: &K) -> bool {
        todo!()
    }

    /// Removes `key`, and returns its value. O(1).
    pub fn remove(&mut self, key: &K) -> Option<V> {
        todo!()
    }

    /// Removes the entry that would be evicted next. O(1).
    pub fn pop(&mut self) -> Option<(K, V)> {
        todo!()
    }

    /// Changes the capacity, and evicts the entries that no longer fit.
    pub fn resize(&mut self, capacity: usize) {
        todo!()
    }
}
