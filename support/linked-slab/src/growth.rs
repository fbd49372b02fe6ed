//! Growing and shrinking, which move every entry.

use std::mem;

use crate::LinkedSlab;
use crate::entries::Entries;
use crate::groups::LANES;
use crate::index::Index;
use crate::layout::{Slot, is_packed};

/// The most entries that a slab holds, so that every slot's number fits in 32 bits.
pub const MAX_LEN: usize = 1 << 31;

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

impl<K, V, M> LinkedSlab<K, V, M> {
    /// Entries for every two groups of the index, when full. Few groups then spill. If they are
    /// spread, the larger a slot is, the fewer may go to waste.
    const LOAD: usize = match (is_packed::<M>(), Entries::<K, V, M>::SLOT_IS_SMALL) {
        (true, _) => 12,
        (false, true) => 17,
        (false, false) => 20,
    };

    /// Whether one more entry would make it grow.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.len() == self.room()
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

    #[inline]
    fn room(&self) -> usize {
        if is_packed::<M>() {
            return self.slots().saturating_sub(1);
        }
        MAX_LEN.min(self.index.groups.len() * Self::LOAD / 2)
    }

    /// Goes in array order, which reads and writes the entries in sequence, and then mends the links.
    #[cold]
    fn rebuild(&mut self, room: usize) -> Moves {
        let groups = (room * 2).div_ceil(Self::LOAD);
        let slots = if is_packed::<M>() && room > 0 { room + 1 } else { groups * LANES };
        let mut old_entries = mem::replace(&mut self.entries, Entries::new(slots));
        let old_index = mem::replace(&mut self.index, Index::new(groups));
        let (mut moves, mut moved) = (Moves(vec![Slot::SENTINEL; old_entries.slots()]), 0);
        old_index.groups.candidates(old_entries.slots()).for_each(|from| {
            if old_entries.is_taken(from) {
                moved += 1;
                let to = self.index.claim(old_entries.get(from).hash.get(), Slot::at(moved));
                self.entries.adopt(to, &mut old_entries, from);
                moves.0[from.position()] = to;
            }
        });
        drop(old_entries);
        let candidates = old_index.groups.candidates(moves.0.len());
        let taken = candidates.filter(|&slot| moves.of(slot) != Slot::SENTINEL);
        self.ring = self.ring.relocated(slots, taken, |slot| moves.of(slot));
        moves
    }
}
