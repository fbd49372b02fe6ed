//! Loading a missing key once, however many callers want it.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, in a
//! form that the model checkers can see.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::hash::Hash;
use std::marker::PhantomData;

use crate::LoadError;

/// A map that loads what it lacks. Threads share it through `&self`.
pub struct Cache<K, V> {
    replace_with_your_fields: PhantomData<(K, V)>,
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    /// An empty cache. Eviction is no part of this lab.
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

    /// Removes `key`, and tells whether it had a value. This never waits for a load, and nobody who
    /// asks afterwards waits for one that began before it.
    pub fn invalidate(&self, key: &K) -> bool {
        todo!()
    }

    /// The value of `key`, from `loader` if it has none. While another caller loads it, this waits.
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
