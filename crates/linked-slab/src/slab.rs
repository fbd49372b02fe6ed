//! The index, the entries and the list, kept in step.

use std::borrow::Borrow;
use std::mem;

use crate::entries::{Entries, Entry};
use crate::index::{Index, ShortHash, Slot};
use crate::ring::Ring;

/// The most entries that a slab holds, so that every slot's number fits in 32 bits.
pub const MAX_LEN: usize = 1 << 31;

/// Four bytes for a policy to note on each entry, which usually fit in padding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark(pub u32);

/// The 32 bits that a slab keeps of a hash. They depend on all of it.
#[inline]
pub fn fingerprint(hash: u64) -> u32 {
    ShortHash::new(hash).stored().get().0
}

/// Where each entry went when the slab grew or shrank.
#[derive(Debug)]
pub struct Moves(Vec<Slot>);

impl Moves {
    /// Each entry's old slot, and its new one.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, Slot)> {
        let all = self.0.iter().enumerate().map(|(from, to)| (Slot::at(from), *to));
        all.filter(|(_, to)| *to != Slot::SENTINEL)
    }

    /// The new slot of the entry that was in `slot`.
    pub fn of(&self, slot: Slot) -> Slot {
        self.0[slot.position()]
    }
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
    index: Index,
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
        Self { ring: Ring::new(0), index: Index::default(), entries: Entries::new(0) }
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

    /// Whether one more entry would make it grow.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.len() == self.room()
    }

    /// The slot of `key`, which was stored with this `hash`.
    #[inline(always)]
    pub fn find<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.index.find(ShortHash::new(hash), |slot| self.entries.get(slot).key.borrow() == key)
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
        let previous = self.ring.links(slot).prev;
        self.ring.prefetch(previous);
        self.entries.prefetch(previous);
    }

    /// Whether `slot`, which once held an entry, holds one now.
    #[inline]
    pub fn is_taken(&self, slot: Slot) -> bool {
        self.index.is_taken(slot)
    }

    /// How many slots there are, taken or not.
    #[inline]
    pub fn slots(&self) -> usize {
        self.index.slots()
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
        let slot = self.index.claim(hash);
        self.entries.fill(slot, Entry { hash: hash.stored(), mark: M::default(), key, value });
        self.ring.push_front(slot);
        slot
    }

    /// Takes out the last entry and adds another at the front, without allocating. Returns the new
    /// entry's slot, and the old entry.
    ///
    /// # Panics
    /// If the slab is empty.
    #[inline(always)]
    pub fn replace_back(&mut self, hash: u64, key: K, value: V) -> (Slot, K, V)
    where
        M: Default,
    {
        assert!(!self.is_empty(), "there is no entry to replace");
        // Claimed first, so that the new slot need not wait for the old entry to be read.
        let hash = ShortHash::new(hash);
        let slot = self.index.claim(hash);
        let (old, next_victim) = self.ring.replace_back(slot);
        // In a large cache, the next eviction would otherwise wait for its victim to be fetched.
        self.entries.prefetch(next_victim);
        let removed = self.entries.exchange(
            old,
            slot,
            Entry { hash: hash.stored(), mark: M::default(), key, value },
        );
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
        self.index.release(removed.hash.get(), slot);
        (removed.key, removed.value)
    }

    /// Makes room for one more entry in a slab that is meant to stop at `limit`, so that the last
    /// doubling does not overshoot it. If it has to grow, every entry moves.
    #[inline]
    pub fn reserve_toward(&mut self, limit: usize) -> Option<Moves> {
        let len = self.len();
        self.is_full().then(|| {
            assert!(len < MAX_LEN, "a slab holds at most {MAX_LEN} entries");
            // Never under an eighth, or a limit that creeps upward would rebuild at every step.
            let more = limit.saturating_sub(len).min(len + len / 8).max(len / 8 + 1);
            self.rebuild(MAX_LEN.min(len + more))
        })
    }

    /// Gives memory back if over half of it is unused, which moves every entry.
    pub fn shrink(&mut self) -> Option<Moves> {
        (self.len() < self.room() / 2).then(|| self.rebuild(self.len()))
    }

    /// The entries in array order, which is quicker than following the links.
    pub fn by_slot(&self) -> impl Iterator<Item = (Slot, &K, &V)> {
        self.index.taken().map(|slot| (slot, &self.entries.get(slot).key, self.value(slot)))
    }

    /// Hands over every entry in array order, with the slot that it had.
    pub fn take_each(mut self, mut take: impl FnMut(Slot, K, V)) {
        for slot in self.index.taken() {
            let entry = self.entries.take(slot);
            take(slot, entry.key, entry.value);
        }
    }

    /// Checks that the entries, the list in both directions and the index agree.
    ///
    /// # Panics
    /// If they do not. This walks everything, and is meant for tests.
    pub fn validate(&self) {
        assert_eq!(self.index.taken().count(), self.len(), "entries in the index");
        let (mut prev, mut slot) = (Slot::SENTINEL, self.ring.front());
        for _ in 0..self.len() {
            assert_eq!(self.ring.links(slot).prev, prev, "the link back from {slot:?}");
            let hash = self.entries.get(slot).hash.get();
            assert_eq!(self.index.find(hash, |found| found == slot), Some(slot));
            (prev, slot) = (slot, self.ring.links(slot).next);
        }
        assert_eq!((prev, slot), (self.ring.back(), Slot::SENTINEL), "the ring closes");
    }

    #[inline]
    fn room(&self) -> usize {
        MAX_LEN.min(self.index.groups() * Entries::<K, V, M>::LOAD / 2)
    }

    /// Goes in array order, which reads and writes memory in sequence, and then mends the links.
    #[cold]
    fn rebuild(&mut self, room: usize) -> Moves {
        let index = Index::new((room * 2).div_ceil(Entries::<K, V, M>::LOAD));
        let mut old_entries = mem::replace(&mut self.entries, Entries::new(index.slots()));
        let old_index = mem::replace(&mut self.index, index);
        let mut moves = Moves(vec![Slot::SENTINEL; old_index.slots()]);
        for from in old_index.taken() {
            let to = self.index.claim(old_entries.get(from).hash.get());
            self.entries.adopt(to, &mut old_entries, from);
            moves.0[from.position()] = to;
        }
        drop(old_entries);
        self.ring = self.ring.relocated(self.slots(), old_index.taken(), |slot| moves.of(slot));
        moves
    }
}
