//! Where an entry lies. There are two layouts, chosen by a constant, so the other compiles to nothing.
//!
//! **Spread.** An entry's slot is its place in the index, so a hit goes from its tag straight to it.
//! Nearly half of the slots are empty. This is the quicker for plain LRU, which only relinks.
//!
//! **Packed.** The entries fill an array, and the index notes each one's slot beside its tag. That
//! takes a third less memory, and a newcomer gets its victim's slot. A policy that keeps marks has
//! just read that slot, so it is at hand.

pub(crate) const fn is_packed<M>() -> bool {
    size_of::<M>() > 0
}

/// An entry's position in the array. It holds until the slab grows or shrinks. The default holds no entry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Slot(u32);

impl Slot {
    /// The list's sentinel.
    pub(crate) const SENTINEL: Self = Self(0);

    /// The slot with this [`position`](Self::position).
    #[inline]
    pub fn at(position: usize) -> Self {
        Self(position as u32)
    }

    /// This slot, unless it is the sentinel's.
    #[inline]
    pub(crate) fn entry(self) -> Option<Self> {
        (self != Self::SENTINEL).then_some(self)
    }

    /// For an array that is kept beside the slab. It is below [`slots`](crate::LinkedSlab::slots).
    #[inline]
    pub fn position(self) -> usize {
        self.0 as usize
    }
}
