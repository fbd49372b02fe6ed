//! A Bloom filter for one thread. `item.hashes(0)` gives the two hashes for `Shape::positions`.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Error, Item};

/// A set that can report an item that was never inserted (a false positive), but never misses an
/// item that was. It stores one bit for each bit of its `Shape`, and a call touches only its item's.
pub struct BloomFilter {}

impl BloomFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        todo!()
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    pub fn insert(&mut self, item: impl Item) -> bool {
        todo!()
    }

    /// Returns `false` if the item was never inserted, and `true` if it probably was.
    pub fn contains(&self, item: impl Item) -> bool {
        todo!()
    }
}
