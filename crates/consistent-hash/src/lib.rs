//! Maps keys to nodes, so that few keys move when the nodes change.
//!
//! ```
//! let mut ring = consistent_hash::Ring::new();
//! ring.add("a");
//! ring.add("b");
//! let owner = *ring.get("key").unwrap();
//!
//! ring.add("c");
//! assert!([owner, "c"].contains(ring.get("key").unwrap())); // it stays, or goes to the newcomer
//! assert_eq!(ring.replicas("key", 2).count(), 2);
//! ```
//!
//! | to | use |
//! |---|---|
//! | place keys on named nodes, with weights and replicas | [`Ring`] |
//! | agree with nginx's `hash ... consistent` | [`Ring::ketama`] |
//! | change the nodes while threads look keys up | [`SharedRing`] |
//! | see each node's share, or what a change moves | [`Ring::shares`], [`Ring::moves_to`] |
//! | keep any node from getting far more than its share | [`Ring::assign`] |
//! | place keys on numbered shards, with no memory at all | [`jump`] |
//!
//! Placement depends only on the nodes' names and weights: not on their order, the platform or the
//! version of Rust or of this crate. [`Xxh3`] defines it. The hash is public and fixed, so someone
//! who chooses keys can aim them all at one node.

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
