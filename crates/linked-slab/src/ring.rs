//! The doubly linked list through the slots.
//!
//! Links are array positions, not pointers, so this is safe Rust and a link takes four bytes. The
//! list is a ring through one sentinel: every entry has two neighbours, so linking and unlinking
//! have no case for "first" or "last". Links lie apart from the entries, so that relinking a neighbour
//! touches a small array and not the neighbour's entry.

use std::mem;

use crate::Slot;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Links {
    /// The neighbour toward the front.
    pub(crate) prev: Slot,
    /// The neighbour toward the back.
    pub(crate) next: Slot,
}

impl Links {
    pub(crate) const ALONE: Self = Self { prev: Slot::SENTINEL, next: Slot::SENTINEL };
}

/// Joins the two neighbours of `slot` to each other.
#[inline]
pub(crate) fn unlink(ring: &mut [Links], slot: Slot) {
    let Links { prev, next } = ring[slot.position()];
    ring[prev.position()].next = next;
    ring[next.position()].prev = prev;
}

/// Threads `slot` in between `prev` and whatever followed it.
#[inline]
pub(crate) fn link_after(ring: &mut [Links], slot: Slot, prev: Slot) {
    let next = mem::replace(&mut ring[prev.position()].next, slot);
    ring[next.position()].prev = slot;
    ring[slot.position()] = Links { prev, next };
}

// The two hot paths below could be built from the two above. They are not, so that the sentinel is
// only ever written at its known address. A write that might reach it through a link still on its
// way from memory makes the processor hold back every later call, since they all read the sentinel.

#[inline]
pub(crate) fn move_to_front(ring: &mut [Links], slot: Slot) {
    let first = ring[Slot::SENTINEL.position()].next;
    if first == slot {
        return;
    }
    let Links { prev, next } = ring[slot.position()];
    ring[Slot::SENTINEL.position()].next = slot;
    ring[slot.position()] = Links { prev: Slot::SENTINEL, next: first };
    ring[first.position()].prev = slot;
    ring[prev.position()].next = next;
    ring[next.position()].prev = prev;
}

/// Unlinks the last slot. Returns it, and the one that is last now.
#[inline]
pub(crate) fn unlink_back(ring: &mut [Links]) -> (Slot, Slot) {
    let last = ring[Slot::SENTINEL.position()].prev;
    let before = ring[last.position()].prev;
    ring[Slot::SENTINEL.position()].prev = before;
    ring[before.position()].next = Slot::SENTINEL;
    (last, before)
}
