//! An LRU cache for many threads.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, but
//! lets the model checkers (loom and shuttle) switch threads at each operation on them.
//! They cannot check a loop that spins until another thread has finished.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::hash::Hash;
use std::marker::PhantomData;

use crate::Put;

/// An LRU cache that threads share through `&self`, with an exact eviction order.
///
/// Each call is atomic, gives the answer that the plain cache would, and costs the same.
pub struct SharedLruCache<K, V> {
    replace_with_your_fields: PhantomData<(K, V)>,
}

impl<K: Hash + Eq + Clone, V: Clone> SharedLruCache<K, V> {
    /// A cache of at most `capacity` entries.
    pub fn new(capacity: usize) -> Self {
        todo!()
    }

    /// Stores `value` under `key`, which becomes the most recently used.
    pub fn put(&self, key: K, value: V) -> Put<K, V> {
        todo!()
    }

    /// The value of `key`, which becomes the most recently used.
    pub fn get(&self, key: &K) -> Option<V> {
        todo!()
    }

    /// The keys, from the most recently used to the least.
    pub fn keys(&self) -> Vec<K> {
        todo!()
    }

    /// The value of `key`, which `make` supplies if it is absent. Either way it counts as an
    /// access.
    ///
    /// `make` is not called on a hit. When threads miss the same key at once, each may call its
    /// `make`, but one value wins, and they all return that one.
    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V {
        todo!()
    }
}
