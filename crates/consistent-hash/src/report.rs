//! Who owns how much of the ring, and what a change would move.

use std::ops::RangeInclusive;

use crate::{Ring, Scheme};

const RING_SIZE: f64 = u64::MAX as f64 + 1.0;

/// An arc of the ring that changes owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move<'a, N> {
    /// The keys whose [`Ring::position`] is in here move.
    pub positions: RangeInclusive<u64>,
    /// Their owner before.
    pub from: &'a N,
    /// Their owner after.
    pub to: &'a N,
}

impl<N> Move<'_, N> {
    /// The share of all keys that this arc is expected to hold.
    pub fn share(&self) -> f64 {
        share(&self.positions)
    }
}

fn share(positions: &RangeInclusive<u64>) -> f64 {
    ((positions.end() - positions.start()) as f64 + 1.0) / RING_SIZE
}

impl<N: AsRef<[u8]>, S: Scheme> Ring<N, S> {
    /// Where `key` lies on the ring.
    pub fn position(&self, key: impl AsRef<[u8]>) -> u64 {
        S::position(key.as_ref())
    }

    /// Each node, in order of name, with the share of the ring that it owns.
    pub fn shares(&self) -> Vec<(&N, f64)> {
        let mut shares: Vec<_> = self.nodes().map(|node| (node, 0.0)).collect();
        for (positions, member) in self.table().iter().flat_map(|table| table.ranges()) {
            shares[member].1 += share(&positions);
        }
        shares
    }

    /// The arcs that have another owner in `next`, in order. There are none if either ring is empty.
    pub fn moves_to<'a>(&'a self, next: &'a Self) -> Vec<Move<'a, N>> {
        let (Some(before), Some(after)) = (self.table(), next.table()) else { return Vec::new() };
        let (mut before, mut after) = (before.ranges().peekable(), after.ranges().peekable());
        let mut moves: Vec<Move<'a, N>> = Vec::new();
        while let (Some((old, from)), Some((new, to))) = (before.peek(), after.peek()) {
            let (start, end) = (*old.start().max(new.start()), *old.end().min(new.end()));
            let (from, to) = (&self.members[*from].node, &next.members[*to].node);
            if from.as_ref() != to.as_ref() {
                moves.push(Move { positions: start..=end, from, to });
            }
            before.next_if(|(old, _)| *old.end() == end);
            after.next_if(|(new, _)| *new.end() == end);
        }
        moves
    }
}
