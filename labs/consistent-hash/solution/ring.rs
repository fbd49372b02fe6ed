//! The ring: a key belongs to the first point at or after its own hash.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;

use crate::hash;

/// A node's share is off by about one over the square root of this.
const DEFAULT_POINTS: NonZeroU16 = NonZeroU16::new(512).unwrap();

/// Nodes on a circle of hashes. A node is known by its name, `node.as_ref()`.
#[derive(Clone)]
pub struct Ring<N> {
    nodes: BTreeMap<String, N>,
    /// With the name, so that two points that collide both stay, and in a fixed order.
    points: BTreeSet<(u64, String)>,
    points_a_node: u16,
}

impl<N: AsRef<str> + Clone> Ring<N> {
    /// An empty ring, with enough points for each node to share keys evenly.
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self::with_points(DEFAULT_POINTS)
    }

    /// An empty ring, with this many points for each node.
    pub fn with_points(points: NonZeroU16) -> Self {
        Self { nodes: BTreeMap::new(), points: BTreeSet::new(), points_a_node: points.get() }
    }

    /// Adds a node, and tells whether it is new.
    pub fn add(&mut self, node: N) -> bool {
        let name = node.as_ref();
        self.points.extend(points_of(name, self.points_a_node));
        self.nodes.insert(name.to_string(), node).is_none()
    }

    /// Removes the node with this name, and returns it.
    pub fn remove(&mut self, name: &str) -> Option<N> {
        for point in points_of(name, self.points_a_node) {
            self.points.remove(&point);
        }
        self.nodes.remove(name)
    }

    /// The node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: &str) -> Option<&N> {
        self.walk(key).next().map(|name| &self.nodes[name])
    }

    /// Up to `count` distinct nodes for `key`: the owner, and then who would own it if those
    /// before were gone.
    pub fn replicas(&self, key: &str, count: usize) -> Vec<&N> {
        let mut met = BTreeSet::new();
        let distinct = self.walk(key).filter(|name| met.insert(*name));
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

    /// The name at every point from the key's hash on, and then round again from the start.
    fn walk(&self, key: &str) -> impl Iterator<Item = &String> {
        let onward = self.points.range((hash(key.as_bytes()), String::new())..);
        onward.chain(&self.points).map(|(_, name)| name)
    }
}

/// The separator keeps point 10 of "n1" apart from point 0 of "n11".
fn points_of(name: &str, count: u16) -> impl Iterator<Item = (u64, String)> {
    (0..count).map(move |number| (hash(format!("{name}#{number}").as_bytes()), name.to_string()))
}
