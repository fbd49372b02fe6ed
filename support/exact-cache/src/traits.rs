//! The standard traits of a collection.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use crate::{Cache, EvictionPolicy, IntoIter, Iter, IterMut};

/// Shows the entries as a map. The entry that would be evicted next comes last.
impl<K: fmt::Debug, V: fmt::Debug, P: EvictionPolicy, S> fmt::Debug for Cache<K, V, P, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}

/// Equal caches have the same capacity, and the same entries in the same order.
impl<K: PartialEq, V: PartialEq, P: EvictionPolicy, S> PartialEq for Cache<K, V, P, S> {
    fn eq(&self, other: &Self) -> bool {
        self.capacity() == other.capacity() && self.iter().eq(other)
    }
}

impl<K: Eq, V: Eq, P: EvictionPolicy, S> Eq for Cache<K, V, P, S> {}

/// Calls `put` for each pair, in order.
impl<K: Hash + Eq, V, P: EvictionPolicy, S: BuildHasher> Extend<(K, V)> for Cache<K, V, P, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.put(key, value);
        }
    }
}

/// Collects into an unbounded cache. [`resize`](Cache::resize) gives it a capacity.
impl<K: Hash + Eq, V, P: EvictionPolicy + Default, S: BuildHasher + Default> FromIterator<(K, V)>
    for Cache<K, V, P, S>
{
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut cache = Self::with_hasher(usize::MAX, S::default());
        cache.extend(pairs);
        cache
    }
}

impl<K, V, P: EvictionPolicy, S> IntoIterator for Cache<K, V, P, S> {
    type Item = (K, V);
    type IntoIter = IntoIter<K, V, P::Mark>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'a, K, V, P: EvictionPolicy, S> IntoIterator for &'a Cache<K, V, P, S> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V, P::Mark>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, K, V, P: EvictionPolicy, S> IntoIterator for &'a mut Cache<K, V, P, S> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = IterMut<'a, K, V, P::Mark>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
