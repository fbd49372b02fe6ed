//! When each entry expires, and a way to find one that has.
//!
//! **The idea.** Above the deadlines is a tree, in which each node is no later than any of the 16
//! below it. A node may be too early, so removing an entry, putting its deadline off or giving its
//! slot to one that will last longer does not touch the tree. Only a search corrects the nodes that
//! it finds to be wrong.
//!
//! **The trade-off.** A heap or a timer wheel would relink on every write, and under a time to idle on
//! every read. Here a search pays instead, at most once for each change that left a node too early.

use clock::Time;
use linked_slab::{Moves, Slot};
use prefetch_index::prefetch_index;

use crate::column::Column;

const FAN: usize = 16;
const NEVER: u64 = u64::MAX;

/// In this order, so that a hit finds the root beside the other fields that it reads.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Deadlines {
    /// The root. While it is in the future, a hit need not look at its own deadline.
    earliest: u64,
    by_slot: Column<NEVER>,
    /// From the leaves up. The last has at most [`FAN`] nodes.
    levels: Vec<Vec<u64>>,
}

impl Default for Deadlines {
    fn default() -> Self {
        Self { earliest: NEVER, by_slot: Column::default(), levels: Vec::new() }
    }
}

/// Even a clock that has been set to its end does not reach "never".
#[inline]
fn is_due(deadline: u64, now: Time) -> bool {
    deadline <= now.nanos() && deadline != NEVER
}

impl Deadlines {
    #[inline]
    pub(crate) fn is_used(&self) -> bool {
        self.earliest != NEVER
    }

    #[inline]
    pub(crate) fn has_expired(&self, slot: Slot, now: Time) -> bool {
        self.earliest <= now.nanos() && is_due(self.by_slot.get(slot), now)
    }

    #[inline]
    pub(crate) fn prefetch(&self, slot: Slot) {
        if self.by_slot.is_used() {
            prefetch_index(self.by_slot.all(), slot.position());
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, slot: Slot, deadline: Time, slots: usize) {
        let (was_used, old) = (self.by_slot.is_used(), self.by_slot.get(slot));
        self.by_slot.set(slot, deadline.nanos(), slots);
        if deadline.nanos() < old {
            if was_used { self.bring_forward(slot, deadline) } else { self.build() }
        }
    }

    #[inline]
    pub(crate) fn find_expired(&mut self, now: Time) -> Option<Slot> {
        if !is_due(self.earliest, now) {
            return None;
        }
        self.search(self.levels.len(), 0, now).map_err(|earliest| self.earliest = earliest).ok()
    }

    pub(crate) fn follow(&mut self, moves: &Moves, slots: usize) {
        self.by_slot.follow(moves, slots);
        self.build();
    }

    fn bring_forward(&mut self, slot: Slot, deadline: Time) {
        let mut node = slot.position();
        for level in &mut self.levels {
            node /= FAN;
            if level[node] <= deadline.nanos() {
                return;
            }
            level[node] = deadline.nanos();
        }
        self.earliest = self.earliest.min(deadline.nanos());
    }

    /// Looks among the children of `parent`, which are at `height`. If none has expired, gives a
    /// time for the parent that is in the future.
    fn search(&mut self, height: usize, parent: usize, now: Time) -> Result<Slot, u64> {
        loop {
            let children =
                self.row(height).iter().copied().enumerate().skip(parent * FAN).take(FAN);
            // The least is found with no branch, and the first that is due would take one for each.
            let (node, earliest) = children.min_by_key(|child| child.1).ok_or(NEVER)?;
            if !is_due(earliest, now) {
                return Err(earliest);
            }
            let Some(below) = height.checked_sub(1) else { return Ok(Slot::at(node)) };
            match self.search(below, node, now) {
                Ok(slot) => return Ok(slot),
                Err(corrected) => self.levels[below][node] = corrected,
            }
        }
    }

    fn row(&self, height: usize) -> &[u64] {
        height.checked_sub(1).map_or(self.by_slot.all(), |level| &self.levels[level])
    }

    #[cold]
    fn build(&mut self) {
        let least = |nodes: &[u64]| nodes.iter().copied().min().unwrap_or(NEVER);
        self.levels = Vec::new();
        while let top = self.row(self.levels.len())
            && top.len() > FAN
        {
            self.levels.push(top.chunks(FAN).map(least).collect());
        }
        self.earliest = least(self.row(self.levels.len()));
    }
}
