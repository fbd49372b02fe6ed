//! Hits over a sliding window.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, in a
//! form that the model checkers can see.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::ConfigError;

/// Counts the hits of the last `window` seconds. Threads share it through `&self`.
///
/// Timestamps may come late. A late hit counts if it is inside the window that ends at the newest
/// hit. A question about a time before the newest hit is answered for that hit's time.
pub struct HitCounter {}

impl HitCounter {
    /// A counter for which a hit counts while it is under `window` seconds old. 0 is the only error.
    pub fn new(window: u64) -> Result<Self, ConfigError> {
        todo!()
    }

    /// Records one hit.
    pub fn hit(&self, timestamp: u64) {
        todo!()
    }

    /// Records several hits at once.
    pub fn add(&self, timestamp: u64, hits: u64) {
        todo!()
    }

    /// The hits that are under one window old at `timestamp`. Asking changes nothing.
    pub fn count(&self, timestamp: u64) -> u64 {
        todo!()
    }

    /// The hits that are under `span` seconds old. A span longer than the window is the window.
    pub fn count_last(&self, timestamp: u64, span: u64) -> u64 {
        todo!()
    }
}
