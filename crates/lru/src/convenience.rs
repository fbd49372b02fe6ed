//! The methods that users expect beyond the core.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::{BuildHasher, Hash};
use std::mem;

use crate::{IntoIter, Iter, IterMut, LruCache, Put};

impl<K, V> LruCache<K, V> {
    /// A cache that keeps order and never needs to make room.
    pub fn unbounded() -> Self {
        Self::new(usize::MAX)
    }
}

impl<K, V, S> LruCache<K, V, S> {
    /// The entries, from the most recently used to the least.
    pub fn iter(&self) -> Iter<'_, K, V> {
        self.entries.iter()
    }

    /// The entries in no particular order, with values that can be changed.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        self.entries.iter_mut()
    }

    /// The values, from the most recently used to the least.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
        self.iter().map(|(_, value)| value)
    }

    /// The entry that [`pop`](Self::pop) would remove.
    pub fn peek_victim(&self) -> Option<(&K, &V)> {
        self.iter().next_back()
    }

    /// Keeps the entries for which `keep` is true, asking about the most recently used first.
    pub fn retain(&mut self, keep: impl FnMut(&K, &mut V) -> bool) {
        self.entries.retain(keep);
    }

    /// Empties the cache and hands over its entries, the most recently used first.
    pub fn drain(&mut self) -> IntoIter<K, V> {
        self.on_loan = None;
        mem::take(&mut self.entries).into_iter()
    }

    /// Drops every entry and frees their memory. The capacity stays.
    pub fn clear(&mut self) {
        self.drain();
    }

    /// The cache's hasher.
    pub fn hasher(&self) -> &S {
        &self.hasher
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> LruCache<K, V, S> {
    /// Like [`get`](Self::get), for a value that you will change.
    #[inline(always)]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.entries.move_to_front(slot))
    }

    /// Like [`peek`](Self::peek), for a value that you will change.
    #[inline(always)]
    pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.entries.value_mut(slot))
    }

    /// Like [`remove`](Self::remove), and also returns the stored key.
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.entries.remove(slot))
    }

    /// The value of `key`, which `make` supplies if it is absent. The key is looked up once.
    ///
    /// A cache of capacity zero lends the value without storing it, and drops it at the next such
    /// call or at [`clear`](Self::clear).
    ///
    /// ```
    /// let mut visits = lru::LruCache::new(100);
    /// *visits.get_or_insert_with("/home", || 0) += 1;
    /// *visits.get_or_insert_with("/home", || 0) += 1;
    /// assert_eq!(visits.peek("/home"), Some(&2));
    /// ```
    #[inline(always)]
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let Ok(value) = self.try_get_or_insert_with(key, || Ok::<V, Infallible>(make()));
        value
    }

    /// Like [`get_or_insert_with`](Self::get_or_insert_with), for a `make` that can fail.
    ///
    /// # Errors
    /// Whatever `make` returns. The cache is then unchanged.
    #[inline(always)]
    pub fn try_get_or_insert_with<E>(
        &mut self,
        key: K,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<&mut V, E> {
        let hash = self.hasher.hash_one(&key);
        if let Some(slot) = self.entries.find(hash, &key) {
            return Ok(self.entries.move_to_front(slot));
        }
        if let Put::Refused(_, value) = self.insert(hash, key, make()?) {
            return Ok(self.on_loan.insert(Box::new(value)));
        }
        let newest = self.entries.front().expect("an entry was just stored");
        Ok(self.entries.value_mut(newest))
    }
}
