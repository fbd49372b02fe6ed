//! `SharedLruCache` and `SharedLfuCache`: a single-threaded cache behind one mutex.
//!
//! An exact eviction order relates every key to every other, so one lock must cover them all. Even
//! a `get` changes that order, so a read-write lock would not help. Values are returned as clones,
//! because a reference could not outlive the lock.
//!
//! The code is in a macro so that it is written once, and each type still has its own rustdoc page.

/// Defines a thread-safe wrapper around a cache that [`define_cache!`](crate::define_cache)
/// defined.
///
/// The macro imports names, so call it in a module of its own.
#[macro_export]
macro_rules! define_shared_cache {
    ($(#[$docs:meta])* pub struct $name:ident($cache:ident);) => {
        use std::borrow::Borrow;
        use std::hash::{BuildHasher, Hash};

        use $crate::checked_sync::{self, Mutex, MutexGuard};
        use $crate::{Put, RandomState};

        $(#[$docs])*
        ///
        /// One mutex guards the whole cache. Reads return clones, so store large values in an
        /// `Arc`.
        ///
        /// The cache stays usable after a panic in a key's or a value's code. A key's `Hash`, `Eq`
        /// and `Drop`, and a value's `Clone`, run under the lock, so they must not call the cache.
        #[derive(Debug)]
        pub struct $name<K, V, S = RandomState> {
            cache: Mutex<$cache<K, V, S>>,
        }

        impl<K, V> $name<K, V> {
            /// Creates a cache of at most `capacity` entries.
            pub fn new(capacity: usize) -> Self {
                $cache::new(capacity).into()
            }
        }

        /// Shares an existing cache, with its entries, its policy and its hasher.
        impl<K, V, S> From<$cache<K, V, S>> for $name<K, V, S> {
            fn from(cache: $cache<K, V, S>) -> Self {
                Self { cache: Mutex::new(cache) }
            }
        }

        impl<K: Hash + Eq, V, S: BuildHasher> $name<K, V, S> {
            /// Stores `value` under `key`, and evicts an entry if the key is new and the cache is
            /// full. The result holds the replaced value or the evicted entry. Counts as an access.
            #[doc(alias = "insert")]
            #[inline]
            pub fn put(&self, key: K, value: V) -> Put<K, V> {
                self.lock().put(key, value)
            }

            /// Returns a clone of the value of `key`. Counts as an access.
            #[inline]
            pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
            where
                K: Borrow<Q>,
                V: Clone,
            {
                self.lock().get(key).cloned()
            }

            /// Returns a clone of the value of `key`. Does not count as an access, so the eviction
            /// order is unchanged.
            #[inline]
            pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
            where
                K: Borrow<Q>,
                V: Clone,
            {
                self.lock().peek(key).cloned()
            }

            /// Returns whether `key` is present. Does not count as an access.
            #[doc(alias = "contains_key")]
            #[inline]
            pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
            where
                K: Borrow<Q>,
            {
                self.lock().contains(key)
            }

            /// Removes `key`, and returns its value.
            pub fn remove<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
            where
                K: Borrow<Q>,
            {
                self.lock().remove(key)
            }

            /// Returns the value of `key`, after storing the result of `make` if the key is absent.
            ///
            /// `make` runs outside the lock, so it may be slow, panic or call this cache. Threads
            /// that miss at the same time may each run their own `make`. The first value to be
            /// stored wins, and they all return that one.
            pub fn get_or_insert_with(&self, key: K, make: impl FnOnce() -> V) -> V
            where
                V: Clone,
            {
                if let Some(value) = self.get(&key) {
                    return value;
                }
                let value = make();
                // Another thread may have stored the key meanwhile, so check again, under the same
                // lock as the insert.
                let mut cache = self.lock();
                if let Some(winner) = cache.get(&key) {
                    return winner.clone();
                }
                let displaced = cache.put(key, value.clone());
                // Unlock first, so that an evicted value's destructor runs outside the lock.
                drop(cache);
                drop(displaced);
                value
            }
        }

        impl<K, V, S> $name<K, V, S> {
            /// Locks the cache, to reach the other methods of the single-threaded cache, or to make
            /// several calls atomically. Every other call on this cache waits until the guard is
            /// dropped, so making one from the thread that holds the guard is a deadlock.
            #[inline]
            pub fn lock(&self) -> MutexGuard<'_, $cache<K, V, S>> {
                checked_sync::lock(&self.cache)
            }

            /// Returns the number of entries.
            pub fn len(&self) -> usize {
                self.lock().len()
            }

            /// Returns whether there are no entries.
            pub fn is_empty(&self) -> bool {
                self.lock().is_empty()
            }

            /// Returns a snapshot of the keys. The key that would be evicted next comes last.
            pub fn keys(&self) -> Vec<K>
            where
                K: Clone,
            {
                self.lock().keys().cloned().collect()
            }
        }
    };
}
