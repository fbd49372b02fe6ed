//! The hash index: which slot a key is in, or should go to.
//!
//! A cache under pressure misses, evicts and inserts on most calls, so the index makes all three
//! cheap. Each entry has a one-byte tag in a group of up to 16, and one SIMD comparison reads a
//! whole group. A miss is thus decided without touching any entry. A full group spills into the
//! next and counts what it spilled, so removal leaves no tombstones, and at a steady size the index
//! is never rebuilt.

use std::hint::cold_path;
use std::num::NonZeroU32;

use crate::groups::{FREE, Groups, LANES, Tags};
use crate::layout::{Slot, is_packed};

/// As much of a hash as the index uses.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShortHash(pub(crate) u32);

/// An entry's own copy, so that no stored key is hashed again. Zero is kept as one, which has the
/// same group and tag, so that an `Option` of an entry takes no more room than the entry.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StoredHash(NonZeroU32);

impl StoredHash {
    #[inline]
    pub(crate) fn get(self) -> ShortHash {
        ShortHash(self.0.get())
    }
}

impl ShortHash {
    /// Multiplying by 2^64 over the golden ratio draws on every bit. Without it a fast hasher, on
    /// consecutive integers and an unlucky seed, crowds a few groups and costs twice the time.
    #[inline]
    pub(crate) fn new(hash: u64) -> Self {
        Self((hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32)
    }

    #[inline]
    pub(crate) fn stored(self) -> StoredHash {
        StoredHash(NonZeroU32::new(self.0).unwrap_or(NonZeroU32::MIN))
    }

    /// The hash's tag, in every lane.
    #[inline]
    fn tags(self) -> &'static Tags {
        Tags::of(self.0 as u8)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Index<M> {
    pub(crate) groups: Groups<M>,
    /// For each group, how many entries passed it by because it was full.
    spilled: Box<[u8]>,
}

impl<M> Index<M> {
    pub(crate) fn new(groups: usize) -> Self {
        Self { groups: Groups::new(groups), spilled: vec![0; groups].into() }
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: ShortHash, is_match: impl FnMut(Slot) -> bool) -> Option<Slot> {
        self.probe(hash, is_match).map(|(slot, _)| slot)
    }

    #[inline]
    pub(crate) fn prefetch(&self, hash: ShortHash) {
        self.groups.prefetch(self.home(hash));
    }

    /// Takes a free lane for `hash`, and gives its slot, which if packed is the `wanted` one.
    /// The caller never lets the lanes run out.
    #[inline(always)]
    pub(crate) fn claim(&mut self, hash: ShortHash, wanted: Slot) -> Slot {
        let mut at = self.home(hash);
        loop {
            let tags = self.groups.tags_mut(at);
            if let Some(lane) = tags.matching(&Tags::EMPTY).next() {
                tags.0[lane] = hash.tags().0[0];
                return self.groups.assign(at, lane, wanted);
            }
            cold_path();
            self.count_spill(at, 1);
            at = self.after(at);
        }
    }

    /// Undoes the [`claim`](Self::claim) that gave `slot`.
    #[inline(always)]
    pub(crate) fn release(&mut self, hash: ShortHash, slot: Slot) {
        let (group, lane) = if is_packed::<M>() {
            self.probe(hash, |found| found == slot).expect("the slot is in the index").1
        } else {
            (slot.position() / LANES, slot.position() % LANES)
        };
        self.groups.tags_mut(group).0[lane] = FREE;
        let mut at = self.home(hash);
        while at != group {
            cold_path();
            self.count_spill(at, -1);
            at = self.after(at);
        }
    }

    /// The slot that matches, with its group and lane.
    #[inline(always)]
    fn probe(
        &self,
        hash: ShortHash,
        mut is_match: impl FnMut(Slot) -> bool,
    ) -> Option<(Slot, (usize, usize))> {
        let mut at = self.home(hash);
        loop {
            for lane in self.groups.tags(at)?.matching(hash.tags()) {
                let slot = self.groups.slot(at, lane);
                if is_match(slot) {
                    return Some((slot, (at, lane)));
                }
                cold_path();
            }
            if self.spilled[at] == 0 {
                return None;
            }
            cold_path();
            at = self.after(at);
            if at == self.home(hash) {
                return None;
            }
        }
    }

    /// A count that reaches its maximum has lost track, so it stays there.
    #[inline]
    fn count_spill(&mut self, group: usize, change: i8) {
        if self.spilled[group] < u8::MAX {
            self.spilled[group] = self.spilled[group].wrapping_add_signed(change);
        }
    }

    /// Scales the hash onto the groups, whose number need not be a power of two.
    #[inline]
    fn home(&self, hash: ShortHash) -> usize {
        ((u64::from(hash.0) * self.groups.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups.len() { 0 } else { group + 1 }
    }
}
