//! The hash ring (Karger and others, 1997), with virtual nodes, which the code calls points. A key
//! belongs to the node of the first point at or after the key's own position.
//!
//! **The idea.** Nodes are hashed onto the same circle as keys. A node that joins takes only the
//! arcs just before its points, and a node that leaves gives up only its own arcs. With
//! `hash % nodes`, either change would move nearly every key.
//!
//! **The trade-off.** With one point per node, the arcs are very uneven. With `p` points per node,
//! a node's share of the keys is off by about `1 / sqrt(p)`, and each point takes 12 to 16 bytes.
//!
//! **Where it fails.** It balances keys, not requests: one hot key still goes to one node.

use std::marker::PhantomData;
use std::mem;
use std::num::NonZeroU16;
use std::sync::OnceLock;

use crate::table::Table;
use crate::{ConfigError, Ketama, Scheme, Xxh3};

/// The default number of points (virtual nodes) per unit of weight. In a ring of five nodes, the
/// share that is furthest from the mean is then off by about 6%.
pub const DEFAULT_POINTS: NonZeroU16 = NonZeroU16::new(512).unwrap();
/// The number of points per unit of weight that nginx uses.
const KETAMA_POINTS: u32 = 160;
const MAX_POINTS_PER_NODE: u32 = 1 << 20;

/// A node of the ring, and how many points (virtual nodes) it has.
#[derive(Debug, Clone)]
pub(crate) struct Member<N> {
    pub(crate) node: N,
    pub(crate) points: u32,
}

/// A consistent-hash ring, on which each node has many points (virtual nodes). A node is identified
/// by its name, which is its bytes: `N` can be `&str`, `String`, or any other `AsRef<[u8]>`.
///
/// A lookup is O(1). Adding or removing a node only updates the list of nodes. The first lookup
/// after any number of changes then computes and sorts all the points.
#[derive(Debug, Clone)]
pub struct Ring<N, S = Xxh3> {
    /// The nodes, sorted by name.
    pub(crate) members: Vec<Member<N>>,
    points_per_weight: u32,
    /// The sorted points. A change resets it, and the next lookup builds it. An empty ring has
    /// `None`.
    table: OnceLock<Option<Table>>,
    scheme: PhantomData<S>,
}

impl<N: AsRef<[u8]>> Ring<N> {
    /// Creates an empty ring, with [`DEFAULT_POINTS`] virtual nodes per unit of weight.
    pub fn new() -> Self {
        Self::with_points(DEFAULT_POINTS)
    }

    /// Creates an empty ring, with `points` virtual nodes per unit of weight.
    #[doc(alias("virtual_nodes", "vnodes"))]
    pub fn with_points(points: NonZeroU16) -> Self {
        Self::with_scheme(points)
    }
}

impl<N: AsRef<[u8]>> Ring<N, Ketama> {
    /// An empty ring that places keys as nginx's `hash $key consistent` does. Name each node just
    /// as its `server` line does, such as `"10.0.0.1:443"`, and give it the same weight.
    pub fn ketama() -> Self {
        Self::empty(KETAMA_POINTS)
    }
}

impl<N: AsRef<[u8]>, S: Scheme> Ring<N, S> {
    /// Creates an empty ring that hashes by your own [`Scheme`], with `points` virtual nodes per
    /// unit of weight.
    pub fn with_scheme(points: NonZeroU16) -> Self {
        Self::empty(points.get().into())
    }

    fn empty(points_per_weight: u32) -> Self {
        Self { members: Vec::new(), points_per_weight, table: OnceLock::new(), scheme: PhantomData }
    }

    /// Adds a node of weight 1, and returns whether it is new. A node that is present keeps its
    /// weight.
    pub fn add(&mut self, node: N) -> bool {
        !self.contains(&node) && self.upsert(Member { node, points: self.points_per_weight })
    }

    /// Adds a node that gets `weight` times the usual share of the keys, or changes the weight of a
    /// node that is present. Returns whether the node is new.
    ///
    /// # Errors
    /// If the weight is zero, or would give the node over 2<sup>20</sup> points.
    pub fn add_weighted(&mut self, node: N, weight: u32) -> Result<bool, ConfigError> {
        match self.points_per_weight.checked_mul(weight) {
            Some(points @ 1..=MAX_POINTS_PER_NODE) => Ok(self.upsert(Member { node, points })),
            _ => Err(ConfigError::Weight),
        }
    }

    /// Removes the node with this name, and returns it.
    pub fn remove(&mut self, name: impl AsRef<[u8]>) -> Option<N> {
        let index = self.index_of(name.as_ref()).ok()?;
        self.table.take();
        Some(self.members.remove(index).node)
    }

    /// The node that owns `key`, unless the ring is empty.
    #[inline]
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&N> {
        Some(&self.members[self.table()?.owner(S::position(key.as_ref()))].node)
    }

    /// Returns up to `count` distinct nodes for `key`. The first is its owner, and each later one
    /// is the node that would own it if all the earlier ones were removed.
    pub fn replicas(&self, key: impl AsRef<[u8]>, count: usize) -> impl Iterator<Item = &N> {
        let distinct = self.distinct_members(S::position(key.as_ref()));
        distinct.take(count).map(|member| &self.members[member].node)
    }

    /// Whether there is a node with this name.
    pub fn contains(&self, name: impl AsRef<[u8]>) -> bool {
        self.index_of(name.as_ref()).is_ok()
    }

    /// The nodes, in order of name.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &N> {
        self.members.iter().map(|member| &member.node)
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The index of each member once, in the order in which a walk round the ring from `position`
    /// first reaches them.
    fn distinct_members(&self, position: u64) -> impl Iterator<Item = usize> {
        let mut seen = vec![false; self.len()];
        let points = self.table().into_iter().flat_map(move |table| table.walk(position));
        points.filter(move |member| !mem::replace(&mut seen[*member], true)).take(self.len())
    }

    /// The sorted points, which are built now if the nodes have changed. `None` if the ring is
    /// empty.
    #[inline]
    pub(crate) fn table(&self) -> Option<&Table> {
        let points =
            self.members.iter().map(|member| S::points(member.node.as_ref(), member.points));
        self.table.get_or_init(|| Table::new(points)).as_ref()
    }

    /// The index of the member with this name, or else the index at which it would be inserted.
    fn index_of(&self, name: &[u8]) -> Result<usize, usize> {
        self.members.binary_search_by(|member| member.node.as_ref().cmp(name))
    }

    /// Adds the member, or replaces the one with the same name. Returns whether it is new.
    fn upsert(&mut self, member: Member<N>) -> bool {
        self.table.take();
        let index = self.index_of(member.node.as_ref());
        match index {
            Ok(index) => self.members[index] = member,
            Err(index) => self.members.insert(index, member),
        }
        index.is_err()
    }
}

impl<N: AsRef<[u8]>> Default for Ring<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<N: AsRef<[u8]>, S: Scheme> Extend<N> for Ring<N, S> {
    fn extend<I: IntoIterator<Item = N>>(&mut self, nodes: I) {
        nodes.into_iter().for_each(|node| _ = self.add(node));
    }
}

impl<N: AsRef<[u8]>> FromIterator<N> for Ring<N> {
    fn from_iter<I: IntoIterator<Item = N>>(nodes: I) -> Self {
        let mut ring = Self::new();
        ring.extend(nodes);
        ring
    }
}
