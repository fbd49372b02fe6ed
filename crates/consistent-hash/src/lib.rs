//! Maps keys to nodes, so that few keys move when the nodes change.
//!
//! [`Ring`] is consistent hashing (Karger and others, 1997) with virtual nodes: each node is hashed
//! to many positions on a circle, and a key belongs to the next one. The API calls a virtual node a
//! *point*.
//!
//! ```
//! let mut ring = consistent_hash::Ring::new();
//! ring.add("a");
//! ring.add("b");
//! let owner = *ring.get("key").unwrap();
//!
//! ring.add("c");
//! assert!([owner, "c"].contains(ring.get("key").unwrap())); // it stays, or moves to the new node
//! assert_eq!(ring.replicas("key", 2).count(), 2);
//! ```
//!
//! | to | use |
//! |---|---|
//! | place keys on named nodes, with weights and replicas | [`Ring`] |
//! | agree with nginx's `hash ... consistent` | [`Ring::ketama`] |
//! | change the nodes while threads look keys up | [`SharedRing`] |
//! | see each node's share of the keys, or which keys a change moves | [`Ring::shares`], [`Ring::moves_to`] |
//! | keep any node from getting far more than its share (bounded loads) | [`Ring::assign`] |
//! | place keys on numbered shards, with no table in memory (jump hash) | [`jump`] |
//!
//! Placement depends only on the nodes' names and weights: not on their order, the platform or the
//! version of Rust or of this crate. [`Xxh3`] defines it. The hash is public and fixed, so someone
//! who chooses keys can send them all to one node.

#![forbid(unsafe_code)]

mod bounded;
mod error;
mod jump;
mod report;
mod ring;
mod scheme;
mod shared;
mod table;

pub use error::ConfigError;
pub use jump::jump;
pub use report::Move;
pub use ring::{DEFAULT_POINTS, Ring};
pub use scheme::{Ketama, Scheme, Xxh3, hash};
pub use shared::SharedRing;
