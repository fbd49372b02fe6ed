//! A consistent-hash ring with virtual nodes, which the code calls points.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;
use std::num::NonZeroU16;

/// Maps keys to nodes, so that few keys move when the nodes change. Placement depends only on the
/// set of nodes. A node is identified by its name, `node.as_ref()`, and has many points (virtual
/// nodes) on the ring. A name may be any text. A key belongs to the node of the next point round
/// the ring from the key's hash.
///
/// Placement must be the same in every process, also if two points get the same position. A lookup, and
/// adding a node, must not go through all the points or nodes, and memory must not grow as nodes come and
/// go. Tables need not shrink.
#[derive(Clone)]
pub struct Ring<N> {
    replace_with_your_fields: PhantomData<N>,
}

impl<N: AsRef<str> + Clone> Ring<N> {
    /// An empty ring, with enough points (virtual nodes) per node to spread keys evenly: of five
    /// nodes, the worst is on average within 9% of its fair share. That takes several hundred.
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        todo!()
    }

    /// An empty ring, with this many points (virtual nodes) per node.
    pub fn with_points(points: NonZeroU16) -> Self {
        todo!()
    }

    /// Adds a node, and returns whether it is new.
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

    /// Up to `count` distinct nodes for `key`: first its owner, and then each node that would own
    /// it if all the earlier ones were removed. It walks the ring only until it has them.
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
