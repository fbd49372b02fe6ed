//! The methods of a cache beyond lookup, insertion and removal: iteration, bulk changes and
//! get-or-insert.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::{BuildHasher, Hash};
use std::mem;

use crate::{Cache, EvictionPolicy, IntoIter, Iter, IterMut, Put};

impl<K, V, P: EvictionPolicy> Cache<K, V, P> {
    /// Creates a cache that keeps its entries in eviction order, but has no capacity.
    pub fn unbounded() -> Self
    where
        P: Default,
    {
        Self::new(usize::MAX)
    }
}

impl<K, V, P: EvictionPolicy, S> Cache<K, V, P, S> {
    /// The entries. The entry that would be evicted next comes last.
    pub fn iter(&self) -> Iter<'_, K, V, P::Mark> {
        self.entries.iter()
    }

    /// The entries in no particular order, with values that can be changed.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V, P::Mark> {
        self.entries.iter_mut()
    }

    /// The values, in the order of [`iter`](Self::iter).
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
        self.iter().map(|(_, value)| value)
    }

    /// The entry that [`pop`](Self::pop) would remove.
    pub fn peek_victim(&self) -> Option<(&K, &V)> {
        self.iter().next_back()
    }

    /// Removes the entries for which `keep` returns `false`, in the order of [`iter`](Self::iter).
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        let mut next = self.entries.front();
        while let Some(slot) = next {
            next = self.entries.next(slot);
            let (key, value) = self.entries.entry_mut(slot);
            if !keep(key, value) {
                self.remove_slot(slot);
            }
        }
    }

    /// Empties the cache and returns its entries, in the order of [`iter`](Self::iter).
    pub fn drain(&mut self) -> IntoIter<K, V, P::Mark> {
        self.unstored_value = None;
        let entries = mem::take(&mut self.entries);
        self.policy.on_relocate(&mut self.entries);
        entries.into_iter()
    }

    /// Drops every entry and frees their memory. The capacity stays.
    pub fn clear(&mut self) {
        self.drain();
    }

    /// The cache's hasher.
    pub fn hasher(&self) -> &S {
        &self.hasher
    }

    /// The cache's eviction policy.
    pub fn policy(&self) -> &P {
        &self.policy
    }
}

// The methods that count as an access are `inline(always)`, like `get` and `put`: the compiler
// would not inline them, and a call is a large part of the cost of such short functions.
impl<K: Hash + Eq, V, P: EvictionPolicy, S: BuildHasher> Cache<K, V, P, S> {
    /// Like [`get`](Self::get), but returns a mutable reference.
    #[inline(always)]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.policy.on_access(&mut self.entries, slot))
    }

    /// Like [`peek`](Self::peek), but returns a mutable reference.
    #[inline]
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
        self.find(key).map(|slot| self.remove_slot(slot))
    }

    /// The value of `key`, after storing the result of `make` if the key is absent. The key is
    /// looked up only once.
    ///
    /// A cache of capacity 0 returns the value without making it an entry, and drops it at the next
    /// such call or at [`clear`](Self::clear).
    #[inline(always)]
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let Ok(value) = self.try_get_or_insert_with(key, || Ok::<V, Infallible>(make()));
        value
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
        let hash = self.hasher.hash_one(&key);
        if let Some(slot) = self.entries.find(hash, &key) {
            return Ok(self.policy.on_access(&mut self.entries, slot));
        }
        Ok(match self.insert_new(hash, key, make()?) {
            (_, Put::Refused(_, value)) => self.unstored_value.insert(Box::new(value)),
            (slot, _) => self.entries.value_mut(slot.expect("a stored entry has a slot")),
        })
    }

    /// The metadata that the policy stores in the entry of `key`. Does not count as an access.
    pub fn mark<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<P::Mark>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| *self.entries.mark(slot))
    }
}
