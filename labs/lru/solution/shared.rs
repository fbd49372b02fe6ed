//! An LRU cache for many threads.
//!
//! Even a `get` changes the eviction order, so every call is a write and a read-write lock would
//! not help. One mutex guards the whole cache. Values are returned as clones, because a reference
//! could not outlive the lock.

use std::hash::Hash;

use checked_sync::Mutex;

use crate::{LruCache, Put};

/// An LRU cache that threads share through `&self`, with an exact eviction order.
pub struct SharedLruCache<K, V> {
    cache: Mutex<LruCache<K, V>>,
}

impl<K: Hash + Eq + Clone, V: Clone> SharedLruCache<K, V> {
    /// A cache of at most `capacity` entries.
    pub fn new(capacity: usize) -> Self {
        Self { cache: Mutex::new(LruCache::new(capacity)) }
    }

    /// Stores `value` under `key`, which becomes the most recently used.
    pub fn put(&self, key: K, value: V) -> Put<K, V> {
        self.cache.lock().unwrap().put(key, value)
    }

    /// The value of `key`, which becomes the most recently used.
    pub fn get(&self, key: &K) -> Option<V> {
        self.cache.lock().unwrap().get(key).cloned()
    }

    /// The keys, from the most recently used to the least.
    pub fn keys(&self) -> Vec<K> {
        self.cache.lock().unwrap().keys().into_iter().cloned().collect()
    }

    /// The value of `key`, which `make` supplies if it is absent. Either way it counts as an
    /// access.
    ///
    /// When threads miss the same key at once, one value wins, and they all return that one.
    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(value) = self.get(&key) {
            return value;
        }
        // `make` runs outside the lock, so that a slow one does not block other threads.
        let value = make();
        // Another thread may have stored the key meanwhile, so check again, under the same lock as
        // the insert.
        let mut cache = self.cache.lock().unwrap();
        if let Some(winner) = cache.get(&key) {
            return winner.clone();
        }
        cache.put(key, value.clone());
        value
    }
}
