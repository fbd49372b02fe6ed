//! The ring.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;
use std::num::NonZeroU16;

/// Maps keys to nodes, so that few keys move when the nodes change. Placement depends only on the
/// set of nodes. A node is known by its name, `node.as_ref()`, and has many points on the ring.
#[derive(Clone)]
pub struct Ring<N> {
    replace_with_your_fields: PhantomData<N>,
}

impl<N: AsRef<str> + Clone> Ring<N> {
    /// An empty ring, with enough points for each node to share keys evenly.
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        todo!()
    }

    /// An empty ring, with this many points for each node.
    pub fn with_points(points: NonZeroU16) -> Self {
        todo!()
    }

    /// Adds a node, and tells whether it is new.
    pub fn add(&mut self, node: N) -> bool {
        todo!()
    }

    /// Removes the node with this name, and returns it.
    pub fn remove(&mut self, name: &str) -> Option<N> {
        todo!()
    }

    /// The node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: &str) -> Option<&N> {
        todo!()
    }

    /// Up to `count` distinct nodes for `key`: the owner, and then who would own it if those
    /// before were gone.
    pub fn replicas(&self, key: &str, count: usize) -> Vec<&N> {
        todo!()
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        todo!()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        todo!()
    }
}
