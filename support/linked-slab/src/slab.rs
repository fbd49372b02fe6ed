//! The index, the entries and the list, kept in step.

use std::borrow::Borrow;
use std::mem;

use crate::MAX_LEN;
use crate::entries::{Entries, Entry};
use crate::index::{Index, ShortHash};
use crate::layout::{Slot, is_packed};
use crate::ring::Ring;

/// Four bytes for a policy to note on each entry, which usually fit in padding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark(pub u32);

/// The 32 bits that a slab keeps of a hash. They depend on all of it.
#[inline]
pub fn fingerprint(hash: u64) -> u32 {
    ShortHash::new(hash).stored().get().0
}

/// Key-value entries in a list, each found in O(1) by its hash. `M` is a mark that the list's
/// owner keeps on each entry.
///
/// A method that takes a [`Slot`] needs one that holds an entry. The caller's code (`Eq`, `Drop`,
/// a predicate) runs only while the slab is whole, so a panic in it damages nothing.
#[derive(Debug, Clone)]
#[repr(C)]
pub struct LinkedSlab<K, V, M = ()> {
    /// First, since it has the only fields that change.
    pub(crate) ring: Ring,
    pub(crate) index: Index<M>,
    pub(crate) entries: Entries<K, V, M>,
}

impl<K, V, M> Default for LinkedSlab<K, V, M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V, M> LinkedSlab<K, V, M> {
    /// An empty slab, which has allocated nothing.
    pub fn new() -> Self {
        Self { ring: Ring::new(0), index: Index::new(0), entries: Entries::new(0) }
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.ring.len()
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The slot of `key`, which was stored with this `hash`.
    #[inline(always)]
    pub fn find<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.index.find(ShortHash::new(hash), |slot| self.entries.get(slot).key.borrow() == key)
    }

    /// [`find`](Self::find), which calls `meanwhile` as each likely entry is on its way from memory.
    #[inline(always)]
    pub fn find_while<Q: Eq + ?Sized>(
        &self,
        hash: u64,
        key: &Q,
        mut meanwhile: impl FnMut(),
    ) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.index.find(
            ShortHash::new(hash),
            #[inline(always)]
            |slot| {
                self.entries.prefetch(slot);
                meanwhile();
                self.entries.get(slot).key.borrow() == key
            },
        )
    }

    /// The value in `slot`.
    #[inline]
    pub fn value(&self, slot: Slot) -> &V {
        &self.entries.get(slot).value
    }

    /// The value in `slot`, to change.
    #[inline]
    pub fn value_mut(&mut self, slot: Slot) -> &mut V {
        &mut self.entries.get_mut(slot).value
    }

    /// The key in `slot`, and its value to change.
    #[inline]
    pub fn entry_mut(&mut self, slot: Slot) -> (&K, &mut V) {
        let entry = self.entries.get_mut(slot);
        (&entry.key, &mut entry.value)
    }

    /// The mark on the entry in `slot`.
    #[inline]
    pub fn mark(&self, slot: Slot) -> &M {
        &self.entries.get(slot).mark
    }

    /// The mark on the entry in `slot`, to change.
    #[inline]
    pub fn mark_mut(&mut self, slot: Slot) -> &mut M {
        &mut self.entries.get_mut(slot).mark
    }

    /// The mark on the entry in `slot` and its value, both to change.
    #[inline]
    pub fn marked_value_mut(&mut self, slot: Slot) -> (&mut M, &mut V) {
        let entry = self.entries.get_mut(slot);
        (&mut entry.mark, &mut entry.value)
    }

    /// The entry just behind the one in `slot`.
    #[inline]
    pub fn next(&self, slot: Slot) -> Option<Slot> {
        self.ring.links(slot).next.entry()
    }

    /// The entry just in front of the one in `slot`.
    #[inline]
    pub fn previous(&self, slot: Slot) -> Option<Slot> {
        self.ring.links(slot).prev.entry()
    }

    /// The [`fingerprint`] of the hash of the entry in `slot`.
    #[inline]
    pub fn fingerprint(&self, slot: Slot) -> u32 {
        self.entries.get(slot).hash.get().0
    }

    /// Starts to fetch the entry in front of the one in `slot`, for a walk from the back.
    #[inline]
    pub fn prefetch_previous(&self, slot: Slot) {
        self.prefetch(self.ring.links(slot).prev);
    }

    /// Whether `slot`, which once held an entry, holds one now.
    #[inline]
    pub fn is_taken(&self, slot: Slot) -> bool {
        self.entries.is_taken(slot)
    }

    /// How many slots there are, taken or not.
    #[inline]
    pub fn slots(&self) -> usize {
        self.entries.slots()
    }

    /// The first entry of the list.
    #[inline]
    pub fn front(&self) -> Option<Slot> {
        self.ring.front().entry()
    }

    /// The last entry of the list.
    #[inline]
    pub fn back(&self) -> Option<Slot> {
        (!self.is_empty()).then(|| self.ring.back())
    }

    /// Adds an entry at the front, growing if need be. The caller knows that the key is absent.
    ///
    /// # Panics
    /// If the slab already has [`MAX_LEN`] entries.
    #[inline]
    pub fn push_front(&mut self, hash: u64, key: K, value: V) -> Slot
    where
        M: Default,
    {
        self.reserve_toward(MAX_LEN);
        let hash = ShortHash::new(hash);
        let wanted = if is_packed::<M>() { self.ring.take_gap() } else { Slot::SENTINEL };
        let slot = self.index.claim(hash, wanted);
        self.entries.fill(slot, Entry::new(hash, key, value));
        self.ring.push_front(slot);
        slot
    }

    /// Takes out the entry in `old` and adds another at the front, without growing. Returns the new
    /// entry's slot, and the old entry.
    #[inline(always)]
    pub fn replace(&mut self, old: Slot, hash: u64, key: K, value: V) -> (Slot, K, V)
    where
        M: Default,
    {
        if !is_packed::<M>() {
            let (old_key, old_value) = self.remove(old);
            return (self.push_front(hash, key, value), old_key, old_value);
        }
        let hash = ShortHash::new(hash);
        let removed = mem::replace(self.entries.get_mut(old), Entry::new(hash, key, value));
        self.index.release(removed.hash.get(), old);
        self.index.claim(hash, old);
        self.ring.move_to_front(old);
        (old, removed.key, removed.value)
    }

    /// [`replace`](Self::replace) for the last entry, which is quicker and never allocates.
    ///
    /// # Panics
    /// If the slab is empty.
    #[inline(always)]
    pub fn replace_back(&mut self, hash: u64, key: K, value: V) -> (Slot, K, V)
    where
        M: Default,
    {
        assert!(!self.is_empty(), "there is no entry to replace");
        if is_packed::<M>() {
            self.prefetch_previous(self.ring.back());
            return self.replace(self.ring.back(), hash, key, value);
        }
        // Claimed first, so that the new slot need not wait for the old entry to be read.
        let hash = ShortHash::new(hash);
        let slot = self.index.claim(hash, Slot::SENTINEL);
        let (old, next_victim) = self.ring.replace_back(slot);
        // In a large cache, the next eviction would otherwise wait for its victim to be fetched.
        self.entries.prefetch(next_victim);
        let removed = self.entries.exchange(old, slot, Entry::new(hash, key, value));
        self.index.release(removed.hash.get(), old);
        (slot, removed.key, removed.value)
    }

    /// Moves an entry to the front of the list, and lends its value.
    #[inline(always)]
    pub fn move_to_front(&mut self, slot: Slot) -> &mut V {
        let entry = self.entries.get_mut(slot);
        self.ring.move_to_front(slot);
        &mut entry.value
    }

    /// Moves an entry to just in front of another, or with `None` to the back.
    #[inline(always)]
    pub fn move_before(&mut self, slot: Slot, other: Option<Slot>) {
        self.ring.move_before(slot, other.unwrap_or(Slot::SENTINEL));
    }

    /// Takes an entry out.
    #[inline]
    pub fn remove(&mut self, slot: Slot) -> (K, V) {
        let removed = self.entries.take(slot);
        self.ring.remove(slot);
        if is_packed::<M>() {
            self.ring.leave_gap(slot);
        }
        self.index.release(removed.hash.get(), slot);
        (removed.key, removed.value)
    }

    /// The entries in array order, which is quicker than following the links.
    pub fn by_slot(&self) -> impl Iterator<Item = (Slot, &K, &V)> {
        let taken = self.index.groups.candidates(self.slots()).filter(|&slot| self.is_taken(slot));
        taken.map(|slot| (slot, &self.entries.get(slot).key, self.value(slot)))
    }

    /// Hands over every entry in array order, with the slot that it had.
    pub fn take_each(mut self, mut take: impl FnMut(Slot, K, V)) {
        self.index.groups.candidates(self.slots()).for_each(|slot| {
            if self.entries.is_taken(slot) {
                let entry = self.entries.take(slot);
                take(slot, entry.key, entry.value);
            }
        });
    }

    /// Checks that the entries, the list in both directions and the index agree.
    ///
    /// # Panics
    /// If they do not. This walks everything, and is meant for tests.
    pub fn validate(&self) {
        assert_eq!(self.by_slot().count(), self.len(), "entries in the array");
        assert_eq!(self.index.groups.count_taken(), self.len(), "entries in the index");
        let (mut prev, mut slot) = (Slot::SENTINEL, self.ring.front());
        for _ in 0..self.len() {
            assert_eq!(self.ring.links(slot).prev, prev, "the link back from {slot:?}");
            let hash = self.entries.get(slot).hash.get();
            assert_eq!(self.index.find(hash, |found| found == slot), Some(slot));
            (prev, slot) = (slot, self.ring.links(slot).next);
        }
        assert_eq!((prev, slot), (self.ring.back(), Slot::SENTINEL), "the ring closes");
    }
}
