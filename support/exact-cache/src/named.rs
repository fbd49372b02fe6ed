//! The macro that defines `LruCache` and `LfuCache`, with the documentation that their users read.
//!
//! Each is a struct that wraps a [`Cache`](crate::Cache), and every method only forwards to it. A
//! type alias would need no forwarding, but its rustdoc page would list no methods.

/// Defines a struct that wraps a [`Cache`](crate::Cache) with one policy, and has all its methods.
///
/// `mark` is the policy's [`Mark`](crate::EvictionPolicy::Mark) type. The macro imports names, so
/// call it in a module of its own.
#[macro_export]
macro_rules! define_cache {
    ($(#[$docs:meta])* pub struct $name:ident { policy: $policy:ty, mark: $mark:ty }) => {
        use std::borrow::Borrow;
        use std::fmt;
        use std::hash::{BuildHasher, Hash};

        use $crate::{Cache, IntoIter, Iter, IterMut, Put, RandomState};

        $(#[$docs])*
        ///
        /// `put`, `get`, `get_mut` and the `get_or_insert` methods count as an access to their key.
        /// No other method changes the eviction order.
        #[derive(Clone)]
        pub struct $name<K, V, S = RandomState>(Cache<K, V, $policy, S>);

        impl<K, V> $name<K, V> {
            /// Creates a cache of at most `capacity` entries. A capacity of 0 stores nothing.
            /// No memory is allocated until the first `put`.
            pub fn new(capacity: usize) -> Self {
                Self(Cache::new(capacity))
            }

            /// Creates a cache that keeps its entries in eviction order, but has no capacity.
            pub fn unbounded() -> Self {
                Self(Cache::unbounded())
            }

            /// Like [`new`](Self::new), with a policy that you have configured.
            pub fn with_policy(capacity: usize, policy: $policy) -> Self {
                Self(Cache::with_policy(capacity, policy))
            }
        }

        // A method is `inline(always)` here where it is in `Cache`, or the wrapper would add back
        // the call that was saved there.
        impl<K: Hash + Eq, V, S: BuildHasher> $name<K, V, S> {
            /// Stores `value` under `key`, and evicts an entry if the key is new and the cache is
            /// full. The result holds the replaced value or the evicted entry. Counts as an access.
            #[doc(alias = "insert")]
            #[inline(always)]
            pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
                self.0.put(key, value)
            }

            /// Returns the value of `key`. Counts as an access, which is why it takes `&mut self`.
            #[inline(always)]
            pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
            where
                K: Borrow<Q>,
            {
                self.0.get(key)
            }

            /// Like [`get`](Self::get), but returns a mutable reference.
            #[inline(always)]
            pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
            where
                K: Borrow<Q>,
            {
                self.0.get_mut(key)
            }

            /// Returns the value of `key`. Does not count as an access, so the eviction order is
            /// unchanged.
            #[inline]
            pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
            where
                K: Borrow<Q>,
            {
                self.0.peek(key)
            }

            /// Like [`peek`](Self::peek), but returns a mutable reference.
            #[inline]
            pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
            where
                K: Borrow<Q>,
            {
                self.0.peek_mut(key)
            }

            /// Returns whether `key` is present. Does not count as an access.
            #[doc(alias = "contains_key")]
            #[inline]
            pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
            where
                K: Borrow<Q>,
            {
                self.0.contains(key)
            }

            /// Returns the value of `key`, after storing the result of `make` if the key is absent.
            /// The key is looked up only once. Counts as an access.
            ///
            /// A cache of capacity 0 returns the value without making it an entry, and drops it at
            /// the next such call or at [`clear`](Self::clear).
            #[inline(always)]
            pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
                self.0.get_or_insert_with(key, make)
            }

            /// Like [`get_or_insert_with`](Self::get_or_insert_with), for a `make` that can fail.
            ///
            /// # Errors
            /// Returns the error of `make`. The cache is then unchanged.
            #[inline(always)]
            pub fn try_get_or_insert_with<E>(
                &mut self,
                key: K,
                make: impl FnOnce() -> Result<V, E>,
            ) -> Result<&mut V, E> {
                self.0.try_get_or_insert_with(key, make)
            }

            /// Removes `key`, and returns its value.
            pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
            where
                K: Borrow<Q>,
            {
                self.0.remove(key)
            }

            /// Like [`remove`](Self::remove), and also returns the stored key.
            pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
            where
                K: Borrow<Q>,
            {
                self.0.remove_entry(key)
            }
        }

        impl<K, V, S> $name<K, V, S> {
            /// Like [`new`](Self::new), with a hasher of your choice.
            pub fn with_hasher(capacity: usize, hasher: S) -> Self {
                Self(Cache::with_hasher(capacity, hasher))
            }

            /// Like [`new`](Self::new), with both a configured policy and a hasher of your choice.
            pub fn with_policy_and_hasher(capacity: usize, policy: $policy, hasher: S) -> Self {
                Self(Cache::with_policy_and_hasher(capacity, policy, hasher))
            }

            /// Returns the most entries that the cache will hold.
            pub fn capacity(&self) -> usize {
                self.0.capacity()
            }

            /// Returns the number of entries.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Returns whether there are no entries.
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }

            /// Returns the cache's hasher.
            pub fn hasher(&self) -> &S {
                self.0.hasher()
            }

            /// Iterates over the entries. The entry that would be evicted next comes last.
            pub fn iter(&self) -> Iter<'_, K, V, $mark> {
                self.0.iter()
            }

            /// Iterates over the entries in no particular order, with mutable values.
            pub fn iter_mut(&mut self) -> IterMut<'_, K, V, $mark> {
                self.0.iter_mut()
            }

            /// Iterates over the keys, in the order of [`iter`](Self::iter).
            pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator {
                self.0.keys()
            }

            /// Iterates over the values, in the order of [`iter`](Self::iter).
            pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
                self.0.values()
            }

            /// Returns the entry that would be evicted next, without removing it.
            pub fn peek_victim(&self) -> Option<(&K, &V)> {
                self.0.peek_victim()
            }

            /// Removes and returns the entry that would be evicted next.
            pub fn pop(&mut self) -> Option<(K, V)> {
                self.0.pop()
            }

            /// Changes the capacity, and evicts the entries that no longer fit.
            pub fn resize(&mut self, capacity: usize) {
                self.0.resize(capacity);
            }

            /// Removes the entries for which `keep` returns `false`. It visits them in the order of
            /// [`iter`](Self::iter).
            pub fn retain(&mut self, keep: impl FnMut(&K, &mut V) -> bool) {
                self.0.retain(keep);
            }

            /// Empties the cache and returns its entries, in the order of [`iter`](Self::iter).
            pub fn drain(&mut self) -> IntoIter<K, V, $mark> {
                self.0.drain()
            }

            /// Drops every entry and frees their memory. The capacity is unchanged.
            pub fn clear(&mut self) {
                self.0.clear();
            }
        }

        /// Shows the entries as a map. The entry that would be evicted next comes last.
        impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for $name<K, V, S> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        /// Equal caches have the same capacity, and the same entries in the same order.
        impl<K: PartialEq, V: PartialEq, S> PartialEq for $name<K, V, S> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<K: Eq, V: Eq, S> Eq for $name<K, V, S> {}

        /// Calls `put` for each pair, in order.
        impl<K: Hash + Eq, V, S: BuildHasher> Extend<(K, V)> for $name<K, V, S> {
            fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
                self.0.extend(pairs);
            }
        }

        /// Collects into an unbounded cache. Call [`resize`](Self::resize) to give it a capacity.
        impl<K: Hash + Eq, V, S: BuildHasher + Default> FromIterator<(K, V)> for $name<K, V, S> {
            fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
                Self(Cache::from_iter(pairs))
            }
        }

        impl<K, V, S> IntoIterator for $name<K, V, S> {
            type Item = (K, V);
            type IntoIter = IntoIter<K, V, $mark>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl<'a, K, V, S> IntoIterator for &'a $name<K, V, S> {
            type Item = (&'a K, &'a V);
            type IntoIter = Iter<'a, K, V, $mark>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<'a, K, V, S> IntoIterator for &'a mut $name<K, V, S> {
            type Item = (&'a K, &'a mut V);
            type IntoIter = IterMut<'a, K, V, $mark>;

            fn into_iter(self) -> Self::IntoIter {
                self.iter_mut()
            }
        }
    };
}
