//! The specs of the `lru` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod races;
mod scale;
mod threads;
mod traced;

// The `lfu` lab borrows all but `basics.rs`, so the specs go by these names.
use lru::{LruCache as Subject, Put, SharedLruCache as SharedSubject};

/// What a use adds to an entry's rank in the model. Here only recency counts.
const RANK_PER_USE: u32 = 0;
