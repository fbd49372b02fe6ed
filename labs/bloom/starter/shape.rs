//! The size of a Bloom filter, and which of its bits belong to an item.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::Error;

/// The dimensions of a filter: its number of bits, and how many of them each item sets.
#[derive(Debug, Clone, Copy)]
pub struct Shape {}

impl Shape {
    /// The smallest shape that has the false positive `rate` once it holds `items` items.
    ///
    /// With n items that each set k of m bits, the rate is about `(1 - e^(-kn/m))^k`. A given rate
    /// takes the fewest bits when half of them end up set. The textbook size that follows from
    /// that will do at any rate, and so will 2% or a few words more.
    ///
    /// A rate that is not at least 1e-30 and below 1 is `Error::Rate`. Over 2^40 bits is
    /// `Error::TooLarge`. The lab needs no other error, and may assume that there is memory for a filter.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        todo!()
    }

    /// The number of bits.
    pub fn bits(&self) -> u64 {
        todo!()
    }

    /// The number of bits that each item sets, often called the number of hash functions, or `k`.
    pub fn probes(&self) -> u32 {
        todo!()
    }

    /// The positions of an item's bits: one for each probe, and each below `bits()`. They all come
    /// from only two hashes, which is called double hashing.
    ///
    /// They must behave like independent hashes in a filter of any size, even a few hundred bits.
    pub fn positions(&self, hashes: [u64; 2]) -> Vec<u64> {
        todo!()
    }
}
