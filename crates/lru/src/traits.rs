//! The standard traits of a collection.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use crate::{IntoIter, Iter, IterMut, LruCache};

/// Shows the entries, the most recently used first.
impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for LruCache<K, V, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}

/// Equal caches have the same capacity, and the same entries in the same order.
impl<K: PartialEq, V: PartialEq, S> PartialEq for LruCache<K, V, S> {
    fn eq(&self, other: &Self) -> bool {
        self.capacity() == other.capacity() && self.iter().eq(other)
    }
}

impl<K: Eq, V: Eq, S> Eq for LruCache<K, V, S> {}

/// Puts each pair in turn, so the last is the most recently used.
impl<K: Hash + Eq, V, S: BuildHasher> Extend<(K, V)> for LruCache<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.put(key, value);
        }
    }
}

/// Collects into an unbounded cache. [`resize`](LruCache::resize) gives it a bound.
impl<K: Hash + Eq, V, S: BuildHasher + Default> FromIterator<(K, V)> for LruCache<K, V, S> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut cache = Self::with_hasher(usize::MAX, S::default());
        cache.extend(pairs);
        cache
    }
}

impl<K, V, S> IntoIterator for LruCache<K, V, S> {
    type Item = (K, V);
    type IntoIter = IntoIter<K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'a, K, V, S> IntoIterator for &'a LruCache<K, V, S> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, K, V, S> IntoIterator for &'a mut LruCache<K, V, S> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = IterMut<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
