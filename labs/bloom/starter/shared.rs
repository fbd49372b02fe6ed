//! A Bloom filter for many threads.
//!
//! Take any atomic from `checked_sync::atomic`, not from `std::sync`. It has the same types, but
//! lets the model checkers (loom and shuttle) switch threads at each operation on them.
//! They cannot check a loop that spins until another thread has finished.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Error, Item};

/// A filter that threads share through `&self`. It sets the same bits as a `BloomFilter`, and has the
/// same errors. Once an insert returns, every thread finds the item. Of threads that insert a new item at
/// once, at least one is told that it was new.
pub struct SharedFilter {}

impl SharedFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        todo!()
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    pub fn insert(&self, item: impl Item) -> bool {
        todo!()
    }

    /// Returns `false` if the item was never inserted, and `true` if it probably was.
    pub fn contains(&self, item: impl Item) -> bool {
        todo!()
    }
}
