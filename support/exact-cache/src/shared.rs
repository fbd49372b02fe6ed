//! The cache behind one lock.
//!
//! Exact order is a fact about all keys at once, so it takes one lock for all of them. Values come
//! out as clones, because a reference could not outlive the lock: store an `Arc` if they are large.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use checked_sync::{Mutex, MutexGuard};

use crate::{Cache, Policy, Put, RandomState};

/// A [`Cache`] that threads share through `&self`, in exact order.
///
/// It stays usable after a panic in a key's or value's code. Calling it from a key's `Hash`, `Eq`
/// or `Drop`, or from a value's `Clone`, is not supported: those run under the lock.
#[derive(Debug)]
pub struct Shared<K, V, P: Policy, S = RandomState> {
    cache: Mutex<Cache<K, V, P, S>>,
}

impl<K, V, P: Policy> Shared<K, V, P> {
    /// A cache of at most `capacity` entries.
    pub fn new(capacity: usize) -> Self
    where
        P: Default,
    {
        Cache::new(capacity).into()
    }
}

/// Shares an existing cache, with its entries and its hasher.
impl<K, V, P: Policy, S> From<Cache<K, V, P, S>> for Shared<K, V, P, S> {
    fn from(cache: Cache<K, V, P, S>) -> Self {
        Self { cache: Mutex::new(cache) }
    }
}

impl<K, V, P: Policy, S> Shared<K, V, P, S> {
    /// Locks the cache, for the rest of [`Cache`]'s methods or for several calls as one step.
    /// Any other call on this cache waits until the guard is dropped, also on this thread.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, Cache<K, V, P, S>> {
        checked_sync::lock(&self.cache)
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.lock().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.lock().is_empty()
    }

    /// A copy of the keys at one instant, from the last that would be evicted to the first.
    pub fn keys(&self) -> Vec<K>
    where
        K: Clone,
    {
        self.lock().keys().cloned().collect()
    }
}

impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> Shared<K, V, P, S> {
    /// A clone of the value of `key`. This is a use.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.lock().get(key).cloned()
    }

    /// A clone of the value of `key`. This is not a use.
    #[inline]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.lock().peek(key).cloned()
    }

    /// Whether `key` is present. This is not a use.
    #[inline]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.lock().contains(key)
    }

    /// Stores `value` under `key`. This is a use.
    #[inline]
    pub fn put(&self, key: K, value: V) -> Put<K, V> {
        self.lock().put(key, value)
    }

    /// Removes `key`, and returns its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.lock().remove(key)
    }

    /// The value of `key`, which `make` supplies if it is absent.
    ///
    /// `make` runs outside the lock, so it may be slow, panic or call this cache. Threads that miss
    /// together may each run theirs. The first value stored wins, and they all return that one.
    pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V
    where
        V: Clone,
    {
        if let Some(value) = self.get(&key) {
            return value;
        }
        let value = make();
        // Another thread may have stored the key meanwhile, so look again under the same lock.
        let mut cache = self.lock();
        if let Some(winner) = cache.get(&key) {
            return winner.clone();
        }
        let displaced = cache.put(key, value.clone());
        // In this order, so that an evicted value's destructor runs outside the lock.
        drop(cache);
        drop(displaced);
        value
    }
}
