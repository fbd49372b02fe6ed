//! A ring's points (virtual nodes) in sorted order, with an index that finds the next one in O(1).
//!
//! Points are spread evenly, so the top bits of a position say roughly where it falls among them.
//! The ring is cut into equal slots by those bits, and the index holds the first point of each
//! slot. That replaces a binary search, and usually leaves only a point or two to step over. The
//! index holds offsets and not the points themselves, which would save a read but take more memory.

use std::ops::RangeInclusive;

/// How many low bits of a [`Point`] hold the index of its node.
const NODE_BITS: u32 = 24;
const NODE_MASK: u64 = (1 << NODE_BITS) - 1;
/// How many points a lookup compares at once, without branching. It seldom has to step over more.
const STRIDE: usize = 4;

/// One virtual node: its position in the top 40 bits, and the index of its node in the low 24.
/// Nodes are indexed in order of name, so points with equal positions sort by name, whichever was
/// added first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Point(u64);

impl Point {
    #[inline]
    fn node(self) -> usize {
        (self.0 & NODE_MASK) as usize
    }
}

/// The lookup structure of a ring that has at least one point.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    /// The points in sorted order, followed by `STRIDE` sentinels at the highest position. The
    /// sentinels belong to the node of the first point, which makes the ring wrap round.
    points: Vec<Point>,
    /// For each slot, the index in `points` of the first point that is in that slot or a later one.
    starts: Vec<u32>,
    /// Shifting a position right by this many bits gives its slot.
    shift: u32,
}

impl Table {
    /// Builds the table from the positions of each node's points, with the nodes in order of name.
    /// Returns `None` if there are no points.
    pub(crate) fn new(nodes: impl Iterator<Item = impl Iterator<Item = u64>>) -> Option<Self> {
        let mut points = Vec::new();
        for (node, positions) in (0..).zip(nodes) {
            points.extend(positions.map(|position| Point(position & !NODE_MASK | node)));
            let fits = node <= NODE_MASK && points.len() <= u32::MAX as usize;
            assert!(fits, "a ring holds at most 2^24 nodes and 2^32 points, which is 32 GiB");
        }
        let slots = points.len().next_power_of_two().max(2);
        let shift = u64::BITS - slots.ilog2();
        let (mut points, starts) = sort_by_slot(&points, slots, shift);
        points.extend([Point(!NODE_MASK | points.first()?.0); STRIDE]);
        Some(Self { points, starts, shift })
    }

    /// The index of the first point at or after `position`.
    #[inline]
    fn successor(&self, position: u64) -> usize {
        let target = Point(position & !NODE_MASK);
        let mut at = self.starts[(position >> self.shift) as usize] as usize;
        loop {
            let passed =
                self.points[at..at + STRIDE].iter().filter(|point| **point < target).count();
            at += passed;
            if passed < STRIDE {
                return at;
            }
        }
    }

    /// The index of the node that owns `position`.
    #[inline]
    pub(crate) fn owner(&self, position: u64) -> usize {
        self.points[self.successor(position)].node()
    }

    /// The node index of every point, going once round the ring from `position`.
    pub(crate) fn walk(&self, position: u64) -> impl Iterator<Item = usize> {
        let (before, after) =
            self.points[..self.points.len() - STRIDE].split_at(self.successor(position));
        after.iter().chain(before).map(|point| point.node())
    }

    /// The arcs of the ring in order, each with the index of its node. They cover every position
    /// once.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = (RangeInclusive<u64>, usize)> {
        // The state is the first position that no range has covered yet. Points that collide with
        // an earlier one give empty ranges, which are dropped.
        let ends = self.points.iter().scan(Some(0), |start, point| {
            let end = point.0 | NODE_MASK;
            let range = std::mem::replace(start, end.checked_add(1))?..=end;
            Some((range, point.node()))
        });
        ends.filter(|(range, _)| !range.is_empty())
    }
}

/// Sorts the points, and returns them with the index of the first point of each slot.
///
/// It is a counting sort by slot, followed by a sort within each slot. Few slots have more than one
/// point.
fn sort_by_slot(points: &[Point], slots: usize, shift: u32) -> (Vec<Point>, Vec<u32>) {
    let slot_of = |point: &Point| (point.0 >> shift) as usize;
    let mut starts = vec![0_u32; slots];
    // After these two lines each element is the end of its slot. Filling each slot from its end
    // then leaves the element at the start.
    points.iter().for_each(|point| starts[slot_of(point)] += 1);
    (1..slots).for_each(|slot| starts[slot] += starts[slot - 1]);
    let mut sorted = Vec::with_capacity(points.len() + STRIDE);
    sorted.resize(points.len(), Point(0));
    for point in points {
        starts[slot_of(point)] -= 1;
        sorted[starts[slot_of(point)] as usize] = *point;
    }
    sorted.chunk_by_mut(|a, b| slot_of(a) == slot_of(b)).for_each(<[Point]>::sort_unstable);
    (sorted, starts)
}
