//! The hash index: which slot a key is in, or should go to.
//!
//! A cache under pressure misses, evicts and inserts on most calls, so the index makes all three
//! cheap. Slots come in groups of 16, with a one-byte tag for each, and one SIMD comparison reads a
//! whole group. A miss is thus decided without touching any entry. A full group spills into the
//! next and counts what it spilled, so removal leaves no tombstones, and at a steady size the index
//! is never rebuilt.

use std::hint::cold_path;
use std::num::NonZeroU32;

use wide::u8x16;

/// Slots in a group.
const LANES: usize = 16;
/// The tag of a slot with no entry.
const FREE: u8 = 0;
/// The tag of the sentinel's slot, which no hash has.
const RESERVED: u8 = u8::MAX;

/// An entry's position in the array. It holds until the slab grows or shrinks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    /// The list's sentinel has the first lane of the first group.
    pub(crate) const SENTINEL: Self = Self(0);

    /// The slot with this [`position`](Self::position).
    #[inline]
    pub fn at(position: usize) -> Self {
        Self(position as u32)
    }

    #[inline]
    fn new(group: usize, lane: usize) -> Self {
        Self::at(group * LANES + lane)
    }

    /// This slot, unless it is the sentinel's.
    #[inline]
    pub(crate) fn entry(self) -> Option<Self> {
        (self != Self::SENTINEL).then_some(self)
    }

    #[inline]
    fn group_and_lane(self) -> (usize, usize) {
        (self.position() / LANES, self.position() % LANES)
    }

    /// For an array that is kept beside the slab. It is below [`slots`](crate::LinkedSlab::slots).
    #[inline]
    pub fn position(self) -> usize {
        self.0 as usize
    }
}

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
    fn tags(self) -> &'static Group {
        &TAGS[usize::from(self.0 as u8)]
    }
}

/// One load both steers clear of the two special tags and fills the lanes, which takes seven instructions.
const TAGS: &[Group; 256] = &{
    let mut tags = [Group([FREE + 1; LANES]); 256];
    let mut byte = 1;
    while byte < RESERVED as usize {
        tags[byte] = Group([byte as u8; LANES]);
        byte += 1;
    }
    tags
};

/// A tag for each of a group's slots.
#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
struct Group([u8; LANES]);

impl Group {
    const EMPTY: Self = Self([FREE; LANES]);

    /// A bit for each lane in which the two groups have the same tag.
    #[inline]
    fn matching(&self, other: &Self) -> u32 {
        u8x16::from(self.0).simd_eq(u8x16::from(other.0)).to_bitmask()
    }
}

/// The positions of a mask's bits.
struct Lanes(u32);

impl Iterator for Lanes {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = NonZeroU32::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Index {
    groups: Box<[Group]>,
    /// For each group, how many entries passed it by because it was full.
    spilled: Box<[u8]>,
}

impl Index {
    pub(crate) fn new(groups: usize) -> Self {
        let mut index =
            Self { groups: vec![Group::EMPTY; groups].into(), spilled: vec![0; groups].into() };
        if let Some(first) = index.groups.first_mut() {
            first.0[Slot::SENTINEL.position()] = RESERVED;
        }
        index
    }

    #[inline]
    pub(crate) fn groups(&self) -> usize {
        self.groups.len()
    }

    /// How long the array must be, with the sentinel.
    #[inline]
    pub(crate) fn slots(&self) -> usize {
        self.groups() * LANES
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: ShortHash, is_match: impl Fn(Slot) -> bool) -> Option<Slot> {
        let mut at = self.home(hash);
        loop {
            let mut lanes = self.groups.get(at)?.matching(hash.tags());
            while lanes != 0 {
                let slot = Slot::new(at, lanes.trailing_zeros() as usize);
                if is_match(slot) {
                    return Some(slot);
                }
                cold_path();
                lanes &= lanes - 1;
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

    /// Takes a free slot for `hash`. The caller never lets them run out.
    #[inline]
    pub(crate) fn claim(&mut self, hash: ShortHash) -> Slot {
        let mut at = self.home(hash);
        loop {
            let group = &mut self.groups[at];
            let free = group.matching(&Group::EMPTY);
            if free != 0 {
                let lane = free.trailing_zeros() as usize;
                group.0[lane] = hash.tags().0[0];
                return Slot::new(at, lane);
            }
            cold_path();
            self.count_spill(at, 1);
            at = self.after(at);
        }
    }

    #[inline]
    pub(crate) fn is_taken(&self, slot: Slot) -> bool {
        let (group, lane) = slot.group_and_lane();
        self.groups[group].0[lane] != FREE
    }

    /// Undoes the [`claim`](Self::claim) that gave `slot`.
    #[inline]
    pub(crate) fn release(&mut self, hash: ShortHash, slot: Slot) {
        let (group, lane) = slot.group_and_lane();
        self.groups[group].0[lane] = FREE;
        let mut at = self.home(hash);
        while at != group {
            cold_path();
            self.count_spill(at, -1);
            at = self.after(at);
        }
    }

    /// The slots that are taken, in array order and without the sentinel's.
    pub(crate) fn taken(&self) -> impl Iterator<Item = Slot> {
        self.groups.iter().enumerate().flat_map(|(at, group)| {
            let taken = !group.matching(&Group::EMPTY) as u16 & !u16::from(at == 0);
            Lanes(taken.into()).map(move |lane| Slot::new(at, lane))
        })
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
        ((u64::from(hash.0) * self.groups() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups() { 0 } else { group + 1 }
    }
}
