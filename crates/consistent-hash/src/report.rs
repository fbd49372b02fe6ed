//! Reports on a ring: how much of it each node owns, and which keys a change would move.

use std::ops::RangeInclusive;

use crate::{Ring, Scheme};

/// The number of positions on the ring, 2<sup>64</sup>.
const RING_SIZE: f64 = u64::MAX as f64 + 1.0;

/// An arc of the ring that changes owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move<'a, N> {
    /// The arc. A key moves if its [`Ring::position`] is in this range.
    pub positions: RangeInclusive<u64>,
    /// The node that owns the arc before the change.
    pub from: &'a N,
    /// The node that owns the arc after the change.
    pub to: &'a N,
}

impl<N> Move<'_, N> {
    /// The fraction of all keys that this arc is expected to hold.
    pub fn share(&self) -> f64 {
        share(&self.positions)
    }
}

/// The fraction of the ring that `positions` covers.
fn share(positions: &RangeInclusive<u64>) -> f64 {
    ((positions.end() - positions.start()) as f64 + 1.0) / RING_SIZE
}

impl<N: AsRef<[u8]>, S: Scheme> Ring<N, S> {
    /// Returns the position of `key` on the ring.
    pub fn position(&self, key: impl AsRef<[u8]>) -> u64 {
        S::position(key.as_ref())
    }

    /// Returns each node, in order of name, with the fraction of the ring that it owns.
    pub fn shares(&self) -> Vec<(&N, f64)> {
        let mut shares: Vec<_> = self.nodes().map(|node| (node, 0.0)).collect();
        for (positions, member) in self.table().iter().flat_map(|table| table.ranges()) {
            shares[member].1 += share(&positions);
        }
        shares
    }

    /// Returns the arcs whose owner in `next` differs from their owner in this ring, in order of
    /// position. There are none if either ring is empty.
    pub fn moves_to<'a>(&'a self, next: &'a Self) -> Vec<Move<'a, N>> {
        let Some(before) = self.table() else { return Vec::new() };
        let Some(after) = next.table() else { return Vec::new() };
        let mut before = before.ranges().peekable();
        let mut after = after.ranges().peekable();
        let mut moves: Vec<Move<'a, N>> = Vec::new();
        // Both lists of arcs cover the ring in order. Each step compares the owners of the overlap
        // of the two current arcs, and then advances past whichever arc ends there.
        while let (Some((old, from)), Some((new, to))) = (before.peek(), after.peek()) {
            let start = *old.start().max(new.start());
            let end = *old.end().min(new.end());
            let from = &self.members[*from].node;
            let to = &next.members[*to].node;
            if from.as_ref() != to.as_ref() {
                moves.push(Move { positions: start..=end, from, to });
            }
            before.next_if(|(old, _)| *old.end() == end);
            after.next_if(|(new, _)| *new.end() == end);
        }
        moves
    }
}
