//! The index's memory: groups of one-byte tags, and the slot that each tag stands for.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use prefetch_index::prefetch_index;
use wide::u8x16;

use crate::layout::{Slot, is_packed};

/// Tags in a group.
pub(crate) const LANES: usize = 16;
/// As many slots as fit in a cache line beside the tags.
const PACKED_LANES: usize = 12;
/// The tag of a lane with no entry.
pub(crate) const FREE: u8 = 0;
/// The tag of a lane that can have none. No hash has it.
const RESERVED: u8 = u8::MAX;

#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
pub(crate) struct Tags(pub(crate) [u8; LANES]);

/// One load both steers clear of the two special tags and fills the lanes, which takes seven instructions.
const TAGS: &[Tags; 256] = &{
    let mut tags = [Tags([FREE + 1; LANES]); 256];
    let mut byte = 1;
    while byte < RESERVED as usize {
        tags[byte] = Tags([byte as u8; LANES]);
        byte += 1;
    }
    tags
};

impl Tags {
    pub(crate) const EMPTY: Self = Self([FREE; LANES]);

    /// The tag for this byte of a hash, in every lane.
    #[inline]
    pub(crate) fn of(byte: u8) -> &'static Self {
        &TAGS[usize::from(byte)]
    }

    /// The lanes in which the two have the same tag.
    #[inline]
    pub(crate) fn matching(&self, other: &Self) -> Lanes {
        Lanes(u8x16::from(self.0).simd_eq(u8x16::from(other.0)).to_bitmask())
    }

    #[inline]
    fn taken(&self) -> Lanes {
        Lanes(u32::from(!self.matching(&Self::EMPTY).0 as u16))
    }
}

/// The positions of a mask's bits.
pub(crate) struct Lanes(u32);

impl Iterator for Lanes {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = NonZeroU32::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize)
    }
}

#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct PackedGroup {
    tags: Tags,
    slots: [Slot; PACKED_LANES],
}

/// One of the two arrays is always empty.
#[derive(Debug, Clone)]
pub(crate) struct Groups<M> {
    spread: Box<[Tags]>,
    packed: Box<[PackedGroup]>,
    layout: PhantomData<M>,
}

impl<M> Groups<M> {
    pub(crate) fn new(len: usize) -> Self {
        let (spread, packed) = if is_packed::<M>() { (0, len) } else { (len, 0) };
        let mut spread = vec![Tags::EMPTY; spread];
        if let Some(first) = spread.first_mut() {
            first.0[Slot::SENTINEL.position()] = RESERVED;
        }
        let mut group = PackedGroup { tags: Tags::EMPTY, slots: [Slot::SENTINEL; PACKED_LANES] };
        group.tags.0[PACKED_LANES..].fill(RESERVED);
        Self { spread: spread.into(), packed: vec![group; packed].into(), layout: PhantomData }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        if is_packed::<M>() { self.packed.len() } else { self.spread.len() }
    }

    #[inline]
    pub(crate) fn tags(&self, at: usize) -> Option<&Tags> {
        if is_packed::<M>() { self.packed.get(at).map(|it| &it.tags) } else { self.spread.get(at) }
    }

    #[inline]
    pub(crate) fn tags_mut(&mut self, at: usize) -> &mut Tags {
        if is_packed::<M>() { &mut self.packed[at].tags } else { &mut self.spread[at] }
    }

    /// The slot that a taken lane stands for.
    #[inline]
    pub(crate) fn slot(&self, at: usize, lane: usize) -> Slot {
        if is_packed::<M>() { self.packed[at].slots[lane] } else { Slot::at(at * LANES + lane) }
    }

    /// Gives a lane its slot. Only the packed layout can grant the `wanted` one.
    #[inline]
    pub(crate) fn assign(&mut self, at: usize, lane: usize, wanted: Slot) -> Slot {
        if is_packed::<M>() {
            self.packed[at].slots[lane] = wanted;
        }
        self.slot(at, lane)
    }

    #[inline]
    pub(crate) fn prefetch(&self, at: usize) {
        if is_packed::<M>() {
            prefetch_index(&self.packed, at);
        } else {
            prefetch_index(&self.spread, at);
        }
    }

    pub(crate) fn count_taken(&self) -> usize {
        let tags = (0..self.len()).filter_map(|at| self.tags(at)).flat_map(|tags| tags.0);
        tags.filter(|tag| ![FREE, RESERVED].contains(tag)).count()
    }

    /// In array order, every one of the `slots` that may hold an entry. Tags rule out most of
    /// those that are spread, with no branch for each.
    pub(crate) fn candidates(&self, slots: usize) -> impl Iterator<Item = Slot> {
        let groups = self.spread.iter().enumerate();
        let spread = groups.flat_map(|(at, tags)| tags.taken().map(move |lane| at * LANES + lane));
        let packed = 0..if is_packed::<M>() { slots } else { 0 };
        spread.chain(packed).map(Slot::at)
    }
}
