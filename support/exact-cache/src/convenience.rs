//! The methods that users expect beyond the core.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::{BuildHasher, Hash};
use std::mem;

use crate::{Cache, CountsUses, IntoIter, Iter, IterMut, Policy, Put};

impl<K, V, P: Policy> Cache<K, V, P> {
    /// A cache that keeps order and never needs to make room.
    pub fn unbounded() -> Self
    where
        P: Default,
    {
        Self::new(usize::MAX)
    }
}

impl<K, V, P: Policy, S> Cache<K, V, P, S> {
    /// The entries, from the last that would be evicted to the first.
    pub fn iter(&self) -> Iter<'_, K, V, P::Mark> {
        self.entries.iter()
    }

    /// The entries in no particular order, with values that can be changed.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V, P::Mark> {
        self.entries.iter_mut()
    }

    /// The values, from the last that would be evicted to the first.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
        self.iter().map(|(_, value)| value)
    }

    /// The entry that [`pop`](Self::pop) would remove.
    pub fn peek_victim(&self) -> Option<(&K, &V)> {
        self.iter().next_back()
    }

    /// Keeps the entries for which `keep` is true, asking in the order of [`iter`](Self::iter).
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        let mut next = self.entries.front();
        while let Some(slot) = next {
            next = self.entries.next(slot);
            let (key, value) = self.entries.entry_mut(slot);
            if !keep(key, value) {
                self.take(slot);
            }
        }
    }

    /// Empties the cache and hands over its entries, in the order of [`iter`](Self::iter).
    pub fn drain(&mut self) -> IntoIter<K, V, P::Mark> {
        self.on_loan = None;
        let entries = mem::take(&mut self.entries);
        self.policy.relocate(&mut self.entries);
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
}

impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> Cache<K, V, P, S> {
    /// Like [`get`](Self::get), for a value that you will change.
    #[inline(always)]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.policy.touch(&mut self.entries, slot))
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
        self.find(key).map(|slot| self.take(slot))
    }

    /// The value of `key`, which `make` supplies if it is absent. The key is looked up once.
    ///
    /// A cache of capacity zero lends the value without storing it, and drops it at the next such
    /// call or at [`clear`](Self::clear).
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
            return Ok(self.policy.touch(&mut self.entries, slot));
        }
        Ok(match self.insert(hash, key, make()?) {
            (_, Put::Refused(_, value)) => self.on_loan.insert(Box::new(value)),
            (slot, _) => self.entries.value_mut(slot.expect("what is not refused has a slot")),
        })
    }

    /// How often `key` has been used, counting the `put` that added it. This is not a use.
    pub fn frequency<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
        P: CountsUses,
    {
        self.find(key).map(|slot| self.policy.frequency(*self.entries.mark(slot)))
    }
}
