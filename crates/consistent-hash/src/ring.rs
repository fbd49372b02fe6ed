//! The ring: a key belongs to the first point at or after its own position.
//!
//! **The idea.** Hash nodes onto the same circle as keys. A node that joins takes only the arcs just
//! before its points, and one that leaves hands over only its own. `hash % nodes` moves nearly all.
//!
//! **The trade-off.** One point for each node cuts the circle very unevenly. With `p` points, a
//! node's share is off by about `1 / sqrt(p)`, and each point takes 12 to 16 bytes.
//!
//! **Where it fails.** It evens out keys, not load: one hot key still lands on one node.

use std::marker::PhantomData;
use std::mem;
use std::num::NonZeroU16;
use std::sync::OnceLock;

use crate::table::Table;
use crate::{ConfigError, Ketama, Scheme, Xxh3};

/// Points for each unit of weight. Of five nodes, the worst is then about 6% from the mean.
pub const DEFAULT_POINTS: NonZeroU16 = NonZeroU16::new(512).unwrap();
const KETAMA_POINTS: u32 = 160;
const MAX_POINTS_A_NODE: u32 = 1 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Member<N> {
    pub(crate) node: N,
    pub(crate) points: u32,
}

/// Nodes on a circle of hashes. A node is known by its bytes: `&str`, `String`, or your own type.
///
/// A lookup is O(1). A change only takes a note, and the first lookup after any number of changes
/// sorts the points once.
#[derive(Debug, Clone)]
pub struct Ring<N, S = Xxh3> {
    /// In order of name.
    pub(crate) members: Vec<Member<N>>,
    points_a_weight: u32,
    table: OnceLock<Option<Table>>,
    scheme: PhantomData<S>,
}

impl<N: AsRef<[u8]>> Ring<N> {
    /// An empty ring, with [`DEFAULT_POINTS`] for each unit of weight.
    pub fn new() -> Self {
        Self::with_points(DEFAULT_POINTS)
    }

    /// An empty ring, with this many points for each unit of weight.
    pub fn with_points(points: NonZeroU16) -> Self {
        Self::with_scheme(points)
    }
}

impl<N: AsRef<[u8]>> Ring<N, Ketama> {
    /// An empty ring that places keys as nginx's `hash $key consistent` does. Name each node just as
    /// its `server` line does, such as `"10.0.0.1:443"`, and give it the same weight.
    pub fn ketama() -> Self {
        Self::empty(KETAMA_POINTS)
    }
}

impl<N: AsRef<[u8]>, S: Scheme> Ring<N, S> {
    /// An empty ring under a [`Scheme`] of your own.
    pub fn with_scheme(points: NonZeroU16) -> Self {
        Self::empty(points.get().into())
    }

    fn empty(points_a_weight: u32) -> Self {
        Self { members: Vec::new(), points_a_weight, table: OnceLock::new(), scheme: PhantomData }
    }

    /// Adds a node of weight 1, and tells whether it is new. One that is present stays as it is.
    pub fn add(&mut self, node: N) -> bool {
        !self.contains(&node) && self.set(Member { node, points: self.points_a_weight })
    }

    /// Adds a node that gets `weight` times the usual share, or changes its weight. Tells whether it
    /// is new.
    ///
    /// # Errors
    /// If the weight is zero, or would give the node over 2<sup>20</sup> points.
    pub fn add_weighted(&mut self, node: N, weight: u32) -> Result<bool, ConfigError> {
        match self.points_a_weight.checked_mul(weight) {
            Some(points @ 1..=MAX_POINTS_A_NODE) => Ok(self.set(Member { node, points })),
            _ => Err(ConfigError::Weight),
        }
    }

    /// Removes the node with this name, and returns it.
    pub fn remove(&mut self, name: impl AsRef<[u8]>) -> Option<N> {
        let place = self.place_of(name.as_ref()).ok()?;
        self.table.take();
        Some(self.members.remove(place).node)
    }

    /// The node that owns `key`, unless the ring is empty.
    #[inline]
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&N> {
        Some(&self.members[self.table()?.owner(S::position(key.as_ref()))].node)
    }

    /// Up to `count` distinct nodes for `key`: the owner, and then who would own it if those
    /// before were gone.
    pub fn replicas(&self, key: impl AsRef<[u8]>, count: usize) -> impl Iterator<Item = &N> {
        let distinct = self.candidates(S::position(key.as_ref()));
        distinct.take(count).map(|member| &self.members[member].node)
    }

    /// Whether there is a node with this name.
    pub fn contains(&self, name: impl AsRef<[u8]>) -> bool {
        self.place_of(name.as_ref()).is_ok()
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

    /// Each member's number once, in the order in which they are met from `position`.
    fn candidates(&self, position: u64) -> impl Iterator<Item = usize> {
        let mut met = vec![false; self.len()];
        let points = self.table().into_iter().flat_map(move |table| table.walk(position));
        points.filter(move |member| !mem::replace(&mut met[*member], true)).take(self.len())
    }

    #[inline]
    pub(crate) fn table(&self) -> Option<&Table> {
        let points =
            self.members.iter().map(|member| S::points(member.node.as_ref(), member.points));
        self.table.get_or_init(|| Table::new(points)).as_ref()
    }

    fn place_of(&self, name: &[u8]) -> Result<usize, usize> {
        self.members.binary_search_by(|member| member.node.as_ref().cmp(name))
    }

    fn set(&mut self, member: Member<N>) -> bool {
        self.table.take();
        let place = self.place_of(member.node.as_ref());
        match place {
            Ok(place) => self.members[place] = member,
            Err(place) => self.members.insert(place, member),
        }
        place.is_err()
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
