//! The cache, for many threads.
//!
//! Even a `get` changes the order, so there are no readers for a read-write lock to let in
//! together. One mutex it is. Values come out as clones: a reference could not outlive the lock.

use std::hash::Hash;

use checked_sync::Mutex;

use crate::{LfuCache, Put};

/// An LFU cache that threads share through `&self`, in exact order.
pub struct SharedLfuCache<K, V> {
    cache: Mutex<LfuCache<K, V>>,
}

impl<K: Hash + Eq + Clone, V: Clone> SharedLfuCache<K, V> {
    /// A cache of at most `capacity` entries.
    pub fn new(capacity: usize) -> Self {
        Self { cache: Mutex::new(LfuCache::new(capacity)) }
    }

    /// Stores `value` under `key`. This is a use.
    pub fn put(&self, key: K, value: V) -> Put<K, V> {
        self.cache.lock().unwrap().put(key, value)
    }

    /// The value of `key`. This is a use.
    pub fn get(&self, key: &K) -> Option<V> {
        self.cache.lock().unwrap().get(key).cloned()
    }

    /// The keys, from the most used to the least, and among equals the most recent first.
    pub fn keys(&self) -> Vec<K> {
        self.cache.lock().unwrap().keys().into_iter().cloned().collect()
    }

    /// The value of `key`, which `make` supplies if it is absent. Either way this is a use.
    ///
    /// When threads miss the same key at once, one value wins, and they all return that one.
    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(value) = self.get(&key) {
            return value;
        }
        // Outside the lock, so that a slow `make` holds up nobody else.
        let value = make();
        // Another thread may have stored the key meanwhile: check and act under one lock.
        let mut cache = self.cache.lock().unwrap();
        if let Some(winner) = cache.get(&key) {
            return winner.clone();
        }
        cache.put(key, value.clone());
        value
    }
}
