//! The specs of the `lru` lab. They run on both the shipped crate and a learner's attempt.
//!
//! `docs/writing-a-lab.md` says what each module holds, and which build it runs in.

mod basics;
#[cfg(any(groundwork_counted, clippy))]
mod costs;
mod deep;
mod edges;
#[cfg(any(groundwork_shuttle, clippy))]
mod linearizability;
mod model;
mod naive;
mod races;
mod scale;
mod shared;
mod threads;
mod traced;

// The `lfu` lab shares every file but `basics.rs`, so the specs use these neutral names.
use lru::{LruCache as Subject, Put, SharedLruCache as SharedSubject};

/// What an access adds to an entry's rank in the model. Here only recency counts.
const RANK_PER_USE: u32 = 0;
