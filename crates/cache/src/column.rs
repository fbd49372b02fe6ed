//! A number for each entry, which takes no memory until one differs from the usual.

use linked_slab::{Moves, Slot};

#[derive(Debug, Default)]
pub(crate) struct Column<const USUAL: u64>(Box<[u64]>);

impl<const USUAL: u64> Column<USUAL> {
    #[inline]
    pub(crate) fn is_used(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline]
    pub(crate) fn all(&self) -> &[u64] {
        &self.0
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> u64 {
        self.0.get(slot.position()).copied().unwrap_or(USUAL)
    }

    /// `slots` is how many the slab has.
    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, number: u64, slots: usize) {
        match self.0.get_mut(slot.position()) {
            Some(place) => *place = number,
            None if number == USUAL => {}
            None => self.start(slot, number, slots),
        }
    }

    pub(crate) fn follow(&mut self, moves: &Moves, slots: usize) {
        let old = std::mem::take(self);
        if old.is_used() {
            moves.iter().for_each(|(from, to)| self.set(to, old.get(from), slots));
        }
    }

    #[cold]
    fn start(&mut self, slot: Slot, number: u64, slots: usize) {
        self.0 = vec![USUAL; slots].into();
        self.0[slot.position()] = number;
    }
}
