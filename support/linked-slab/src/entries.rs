//! The keys and values, by slot.
//!
//! A small entry lies in the array, so a hit follows no pointer. A large one is boxed, so that empty
//! slots stay cheap. The choice is a constant, and the other path compiles to nothing.

use std::mem;

use prefetch_index::prefetch_index;

use crate::index::{ShortHash, StoredHash};
use crate::layout::{Slot, is_packed};

#[derive(Debug, Clone)]
pub(crate) struct Entry<K, V, M> {
    pub(crate) hash: StoredHash,
    pub(crate) mark: M,
    pub(crate) key: K,
    pub(crate) value: V,
}

impl<K, V, M: Default> Entry<K, V, M> {
    #[inline]
    pub(crate) fn new(hash: ShortHash, key: K, value: V) -> Self {
        Self { hash: hash.stored(), mark: M::default(), key, value }
    }
}

type Slots<T> = Box<[Option<T>]>;

/// One of the two arrays is always empty.
#[derive(Debug, Clone)]
pub(crate) struct Entries<K, V, M> {
    pub(crate) inline: Slots<Entry<K, V, M>>,
    pub(crate) boxed: Slots<Box<Entry<K, V, M>>>,
}

const TAKEN: &str = "the slot holds an entry";

impl<K, V, M> Entries<K, V, M> {
    const BOXED: bool = size_of::<(K, V)>() > if is_packed::<M>() { 64 } else { 32 };

    /// Whether an empty slot wastes little.
    pub(crate) const SLOT_IS_SMALL: bool = size_of::<(K, V)>() <= 16 || Self::BOXED;

    pub(crate) fn new(slots: usize) -> Self {
        let (inline, boxed) = if Self::BOXED { (0, slots) } else { (slots, 0) };
        Self {
            inline: (0..inline).map(|_| None).collect(),
            boxed: (0..boxed).map(|_| None).collect(),
        }
    }

    #[inline]
    pub(crate) fn slots(&self) -> usize {
        if Self::BOXED { self.boxed.len() } else { self.inline.len() }
    }

    #[inline]
    pub(crate) fn is_taken(&self, slot: Slot) -> bool {
        if Self::BOXED {
            self.boxed[slot.position()].is_some()
        } else {
            self.inline[slot.position()].is_some()
        }
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> &Entry<K, V, M> {
        if Self::BOXED {
            self.boxed[slot.position()].as_ref().expect(TAKEN)
        } else {
            self.inline[slot.position()].as_ref().expect(TAKEN)
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: Slot) -> &mut Entry<K, V, M> {
        if Self::BOXED {
            self.boxed[slot.position()].as_mut().expect(TAKEN)
        } else {
            self.inline[slot.position()].as_mut().expect(TAKEN)
        }
    }

    #[inline]
    pub(crate) fn prefetch(&self, slot: Slot) {
        if Self::BOXED {
            prefetch_index(&self.boxed, slot.position());
        } else {
            prefetch_index(&self.inline, slot.position());
        }
    }

    /// Fills an empty slot.
    #[inline]
    pub(crate) fn fill(&mut self, slot: Slot, entry: Entry<K, V, M>) {
        // Dropping the old `None` would read the slot first, and wait for it if it is not cached.
        if Self::BOXED {
            mem::forget(self.boxed[slot.position()].replace(Box::new(entry)));
        } else {
            mem::forget(self.inline[slot.position()].replace(entry));
        }
    }

    #[inline]
    pub(crate) fn take(&mut self, slot: Slot) -> Entry<K, V, M> {
        if Self::BOXED {
            *self.boxed[slot.position()].take().expect(TAKEN)
        } else {
            self.inline[slot.position()].take().expect(TAKEN)
        }
    }

    /// [`take`](Self::take) from `old` and [`fill`](Self::fill) `new`, reusing the box.
    #[inline]
    pub(crate) fn exchange(
        &mut self,
        old: Slot,
        new: Slot,
        entry: Entry<K, V, M>,
    ) -> Entry<K, V, M> {
        if Self::BOXED {
            self.boxed.swap(old.position(), new.position());
            return mem::replace(self.get_mut(new), entry);
        }
        self.fill(new, entry);
        self.take(old)
    }

    /// Moves an entry over from another array, box and all.
    pub(crate) fn adopt(&mut self, slot: Slot, other: &mut Self, from: Slot) {
        if Self::BOXED {
            self.boxed[slot.position()] = other.boxed[from.position()].take();
        } else {
            self.inline[slot.position()] = other.inline[from.position()].take();
        }
    }
}
