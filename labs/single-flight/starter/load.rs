//! Single flight: loading a missing key once, however many callers want it.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, but
//! lets the model checkers (loom and shuttle) switch threads at each operation on them.
//! They cannot check a loop that spins until another thread has finished.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::hash::Hash;
use std::marker::PhantomData;

use crate::LoadError;

/// A cache that loads missing keys. Threads share it through `&self`.
///
/// Each call is atomic, apart from the loader itself. No call goes through the entries, and a key that
/// has no value and no load under way takes no memory.
pub struct Cache<K, V> {
    replace_with_your_fields: PhantomData<(K, V)>,
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    /// An empty cache. This lab has no eviction, tables need not shrink, and only a loader can panic.
    pub fn unbounded() -> Self {
        todo!()
    }

    /// The value of `key`, if it has one. This never waits for a load.
    pub fn get(&self, key: &K) -> Option<V> {
        todo!()
    }

    /// Stores a value. This never waits for a load.
    pub fn put(&self, key: K, value: V) {
        todo!()
    }

    /// Removes `key`, and returns whether it had a value. This never waits for a load. A call
    /// that comes afterwards must not wait for a load that began before the invalidation.
    pub fn invalidate(&self, key: &K) -> bool {
        todo!()
    }

    /// The value of `key`, from `loader` if it has none. While another caller loads it, this waits.
    /// It never waits for the load of another key.
    ///
    /// The loaded value is stored, unless the key was put or invalidated during the load. An error is
    /// not stored. Waiters may share it or try again one at a time, as they must after a panic.
    ///
    /// No loader in this lab asks for its own key, so `LoadError::OwnKey` is never returned.
    pub fn get_or_load<E: Send + Sync + 'static>(
        &self,
        key: K,
        loader: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, LoadError<E>> {
        todo!()
    }
}
