//! The sorted points, and an index that finds the next one in O(1).
//!
//! Points are spread evenly, so a position's top bits say nearly where it falls among them. A table
//! by those bits replaces the binary search, and leaves a point or two to step over.

use std::ops::RangeInclusive;

const NODE_BITS: u32 = 24;
const NODE_MASK: u64 = (1 << NODE_BITS) - 1;
/// Points that are compared at once, with no branch. A lookup seldom has to pass more.
const STRIDE: usize = 4;

/// A position in the top bits, and a node's number below. Nodes are numbered in order of name, so
/// sorting also settles points that collide, whatever order they were added in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Point(u64);

impl Point {
    #[inline]
    fn node(self) -> usize {
        (self.0 & NODE_MASK) as usize
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Table {
    /// Sorted, and then a stride at the very end for the first point's node: the ring wraps round.
    points: Vec<Point>,
    /// For each value of the top bits, the first point that is not below it.
    starts: Vec<u32>,
    shift: u32,
}

impl Table {
    /// From each node's positions, in order of name. `None` if there are none.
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

    /// The first point at or after `position`.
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

    #[inline]
    pub(crate) fn owner(&self, position: u64) -> usize {
        self.points[self.successor(position)].node()
    }

    /// The node of every point, once round the ring from `position`.
    pub(crate) fn walk(&self, position: u64) -> impl Iterator<Item = usize> {
        let (before, after) =
            self.points[..self.points.len() - STRIDE].split_at(self.successor(position));
        after.iter().chain(before).map(|point| point.node())
    }

    /// Every position exactly once, in order, with its node.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = (RangeInclusive<u64>, usize)> {
        let ends = self.points.iter().scan(Some(0), |start, point| {
            let end = point.0 | NODE_MASK;
            let range = std::mem::replace(start, end.checked_add(1))?..=end;
            Some((range, point.node()))
        });
        ends.filter(|(range, _)| !range.is_empty())
    }
}

/// A counting sort by the top bits, whose counts are the index. Few slots have two points to order.
fn sort_by_slot(points: &[Point], slots: usize, shift: u32) -> (Vec<Point>, Vec<u32>) {
    let slot_of = |point: &Point| (point.0 >> shift) as usize;
    let mut starts = vec![0_u32; slots];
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
