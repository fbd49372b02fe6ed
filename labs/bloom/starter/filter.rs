//! The filter, for one thread. `item.hashes(0)` gives the two hashes for `Shape::positions`.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Error, Item};

/// A set that may say "maybe" to an item that was never inserted, but never "no" to one that was.
pub struct BloomFilter {}

impl BloomFilter {
    /// An empty filter that holds `items` at a false positive `rate`.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        todo!()
    }

    /// Adds an item, and tells whether it was certainly new.
    pub fn insert(&mut self, item: impl Item) -> bool {
        todo!()
    }

    /// `false` if the item was never inserted, and `true` if it probably was.
    pub fn contains(&self, item: impl Item) -> bool {
        todo!()
    }
}
