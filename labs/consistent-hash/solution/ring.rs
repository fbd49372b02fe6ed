//! A consistent-hash ring (Karger and others, 1997) with virtual nodes, which the code calls
//! points.
//!
//! Each node is hashed to many points on a circle. A key belongs to the node of the first point at
//! or after the key's own hash. So adding or removing a node moves only the keys just before that
//! node's points.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;

use crate::hash;

/// The default number of virtual nodes per node. A node's share of the keys is off by about one
/// over the square root of this.
const DEFAULT_POINTS: NonZeroU16 = NonZeroU16::new(512).unwrap();

/// Maps keys to nodes. A node is identified by its name, `node.as_ref()`.
#[derive(Clone)]
pub struct Ring<N> {
    /// The nodes, by name.
    nodes: BTreeMap<String, N>,
    /// The position of each virtual node, with its node's name. Because the name is part of the
    /// set's key, two points with the same position both stay, in an order that does not depend on
    /// which came first.
    points: BTreeSet<(u64, String)>,
    points_per_node: u16,
}

impl<N: AsRef<str> + Clone> Ring<N> {
    /// An empty ring, with enough points (virtual nodes) per node to spread keys evenly.
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self::with_points(DEFAULT_POINTS)
    }

    /// An empty ring, with this many points (virtual nodes) per node.
    pub fn with_points(points: NonZeroU16) -> Self {
        Self { nodes: BTreeMap::new(), points: BTreeSet::new(), points_per_node: points.get() }
    }

    /// Adds a node, and returns whether it is new.
    pub fn add(&mut self, node: N) -> bool {
        let name = node.as_ref();
        self.points.extend(points_of(name, self.points_per_node));
        self.nodes.insert(name.to_string(), node).is_none()
    }

    /// Removes the node with this name, and returns it.
    pub fn remove(&mut self, name: &str) -> Option<N> {
        for point in points_of(name, self.points_per_node) {
            self.points.remove(&point);
        }
        self.nodes.remove(name)
    }

    /// The node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: &str) -> Option<&N> {
        self.walk(key).next().map(|name| &self.nodes[name])
    }

    /// Up to `count` distinct nodes for `key`: first its owner, and then each node that would own
    /// it if all the earlier ones were removed.
    pub fn replicas(&self, key: &str, count: usize) -> Vec<&N> {
        let mut seen = BTreeSet::new();
        let distinct = self.walk(key).filter(|name| seen.insert(*name));
        distinct.take(count.min(self.len())).map(|name| &self.nodes[name]).collect()
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The node's name at each point from the key's hash onward, and then again from the start of
    /// the ring.
    fn walk(&self, key: &str) -> impl Iterator<Item = &String> {
        let onward = self.points.range((hash(key.as_bytes()), String::new())..);
        onward.chain(&self.points).map(|(_, name)| name)
    }
}

/// The virtual nodes of the node with this name. The `#` keeps point 10 of "n1" distinct from point
/// 0 of "n11".
fn points_of(name: &str, count: u16) -> impl Iterator<Item = (u64, String)> {
    (0..count).map(move |number| (hash(format!("{name}#{number}").as_bytes()), name.to_string()))
}
