//! The filter, for many threads.
//!
//! Take any atomic from `checked_sync::atomic`, not from `std::sync`. It has the same types, in a
//! form that the model checkers can see.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Error, Item};

/// A filter that threads share through `&self`. Once an insert returns, every thread finds the item.
pub struct SharedFilter {}

impl SharedFilter {
    /// An empty filter that holds `items` at a false positive `rate`.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        todo!()
    }

    /// Adds an item, and tells whether it was certainly new.
    pub fn insert(&self, item: impl Item) -> bool {
        todo!()
    }

    /// `false` if the item was never inserted, and `true` if it probably was.
    pub fn contains(&self, item: impl Item) -> bool {
        todo!()
    }
}
