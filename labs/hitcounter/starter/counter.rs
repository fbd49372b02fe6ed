//! A counter of the hits in a sliding window.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, but
//! lets the model checkers (loom and shuttle) switch threads at each operation on them.
//! They cannot check a loop that spins until another thread has finished.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::ConfigError;

/// Counts the hits of the last `window` seconds. Threads share it through `&self`.
///
/// Timestamps may arrive out of order. A late hit is counted if it is inside the window that ends
/// at the newest hit. A count for a time before the newest hit is taken at the time of that hit
/// instead.
///
/// Each call is atomic. Memory may grow with the window, but not with traffic or time. A count may go
/// through the window, but a hit that is on time or only a little late must not.
pub struct HitCounter {}

impl HitCounter {
    /// A counter in which a hit is counted while it is less than `window` seconds old.
    /// The only error is `ConfigError::EmptyWindow`, for a window of 0. No window in this lab is longer
    /// than a few days, and the hits in one window always fit in a `u64`.
    pub fn new(window: u64) -> Result<Self, ConfigError> {
        todo!()
    }

    /// Records one hit.
    pub fn hit(&self, timestamp: u64) {
        todo!()
    }

    /// Records several hits at once, in one step. Adding none changes nothing.
    pub fn add(&self, timestamp: u64, hits: u64) {
        todo!()
    }

    /// The hits that are less than one window old at `timestamp`. Counting changes no state.
    pub fn count(&self, timestamp: u64) -> u64 {
        todo!()
    }

    /// The hits that are less than `span` seconds old at `timestamp`. `span` is capped at the
    /// window.
    pub fn count_last(&self, timestamp: u64, span: u64) -> u64 {
        todo!()
    }
}
