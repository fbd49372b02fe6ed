//! The doubly linked list through the slots.
//!
//! Links are array positions, not pointers, so this is safe Rust and a link takes four bytes. The
//! list is a ring through one sentinel: every entry has two neighbours, so linking and unlinking
//! have no case for "first" or "last". Links lie apart from the entries, so that relinking a neighbour
//! touches a small array and not the neighbour's entry.

use std::mem;

use prefetch_index::prefetch_index;

use crate::Slot;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Links {
    /// The neighbour toward the front.
    pub(crate) prev: Slot,
    /// The neighbour toward the back.
    pub(crate) next: Slot,
}

impl Links {
    const ALONE: Self = Self { prev: Slot::SENTINEL, next: Slot::SENTINEL };
}

/// The fields that change come first, so that an owner can keep them among its own that do.
#[derive(Debug, Clone)]
#[repr(C)]
pub(crate) struct Ring {
    /// The sentinel's `next`, which every hit reads and writes. The one in `links` is never read.
    front: Slot,
    len: u32,
    /// If packed, the slot that was last left empty. Its `next` is the one before it, and so on.
    gap: Slot,
    links: Box<[Links]>,
}

impl Ring {
    pub(crate) fn new(slots: usize) -> Self {
        let links = vec![Links::ALONE; slots].into();
        Self { front: Slot::SENTINEL, len: 0, gap: Slot::SENTINEL, links }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn front(&self) -> Slot {
        self.front
    }

    #[inline]
    pub(crate) fn back(&self) -> Slot {
        self.links.first().map_or(Slot::SENTINEL, |sentinel| sentinel.prev)
    }

    /// The neighbours of an entry.
    #[inline]
    pub(crate) fn links(&self, slot: Slot) -> Links {
        self.links[slot.position()]
    }

    #[inline]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch_index(&self.links, slot.position());
    }

    #[inline]
    pub(crate) fn push_front(&mut self, slot: Slot) {
        link_first(&mut self.links, slot, mem::replace(&mut self.front, slot));
        self.len += 1;
    }

    #[inline]
    pub(crate) fn remove(&mut self, slot: Slot) {
        self.unlink(slot);
        self.len -= 1;
    }

    /// Keeps a slot that has been removed for [`take_gap`](Self::take_gap).
    #[inline]
    pub(crate) fn leave_gap(&mut self, slot: Slot) {
        self.links[slot.position()].next = mem::replace(&mut self.gap, slot);
    }

    /// The last gap that was left, or with none the slot after all that are taken.
    #[inline]
    pub(crate) fn take_gap(&mut self) -> Slot {
        let Some(gap) = self.gap.entry() else { return Slot::at(self.len() + 1) };
        self.gap = self.links(gap).next;
        gap
    }

    #[inline]
    pub(crate) fn move_to_front(&mut self, slot: Slot) {
        let (links, first) = (&mut *self.links, mem::replace(&mut self.front, slot));
        if slot != first {
            join_neighbours(links, slot);
            link_first(links, slot, first);
        }
    }

    #[inline]
    pub(crate) fn move_before(&mut self, slot: Slot, next: Slot) {
        if slot == next {
            return;
        }
        self.unlink(slot);
        let prev = mem::replace(&mut self.links[next.position()].prev, slot);
        self.links[prev.position()].next = slot;
        self.links[slot.position()] = Links { prev, next };
        self.front = if prev == Slot::SENTINEL { slot } else { self.front };
    }

    /// Adds `slot` at the front and unlinks the last. Returns that, and the one that is last now.
    #[inline]
    pub(crate) fn replace_back(&mut self, slot: Slot) -> (Slot, Slot) {
        let links = &mut *self.links;
        link_first(links, slot, mem::replace(&mut self.front, slot));
        // Not `unlink`, which would reach the sentinel through a link still on its way from memory.
        let last = links[Slot::SENTINEL.position()].prev;
        let before = links[last.position()].prev;
        links[Slot::SENTINEL.position()].prev = before;
        links[before.position()].next = Slot::SENTINEL;
        (last, before)
    }

    /// The same list in an array of `slots`, after each slot that was `taken` has `moved`.
    pub(crate) fn relocated(
        &self,
        slots: usize,
        taken: impl Iterator<Item = Slot>,
        moved: impl Fn(Slot) -> Slot,
    ) -> Self {
        let mut new = Self::new(slots);
        taken.for_each(|slot| {
            let Links { prev, next } = self.links(slot);
            new.links[moved(slot).position()] = Links { prev: moved(prev), next: moved(next) };
        });
        if self.len > 0 {
            (new.front, new.len) = (moved(self.front), self.len);
            new.links[Slot::SENTINEL.position()].prev = moved(self.back());
        }
        new
    }

    #[inline]
    fn unlink(&mut self, slot: Slot) {
        let next = self.links(slot).next;
        join_neighbours(&mut self.links, slot);
        self.front = if slot == self.front { next } else { self.front };
    }
}

// These take the slice, so that the compiler does not read its address again after every write.

#[inline]
fn join_neighbours(links: &mut [Links], slot: Slot) {
    let Links { prev, next } = links[slot.position()];
    links[prev.position()].next = next;
    links[next.position()].prev = prev;
}

#[inline]
fn link_first(links: &mut [Links], slot: Slot, next: Slot) {
    links[slot.position()] = Links { prev: Slot::SENTINEL, next };
    links[next.position()].prev = slot;
}
