//! How large a filter is, and which of its bits belong to an item.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::Error;

/// A filter's bits, and how many of them an item sets.
#[derive(Debug, Clone, Copy)]
pub struct Shape {}

impl Shape {
    /// The smallest shape that holds `items` at a false positive `rate`.
    ///
    /// After n items of k probes each in m bits, the rate is about `(1 - e^(-kn/m))^k`. The fewest
    /// bits do when half of them are set.
    ///
    /// A rate that is not at least 1e-30 and below 1 is `Error::Rate`. Over 2^40 bits is
    /// `Error::TooLarge`. The lab needs no other error.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        todo!()
    }

    /// The number of bits.
    pub fn bits(&self) -> u64 {
        todo!()
    }

    /// The number of bits that an item sets.
    pub fn probes(&self) -> u32 {
        todo!()
    }

    /// An item's bits, one for each probe and each below `bits()`, from only two hashes.
    ///
    /// They must look independent even in a filter of a few hundred bits.
    pub fn positions(&self, hashes: [u64; 2]) -> Vec<u64> {
        todo!()
    }
}
