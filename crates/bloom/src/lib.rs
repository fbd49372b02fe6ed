//! Bloom filters: sets that take a few bits an item, and err only by saying "maybe" to an absent one.
//!
//! ```
//! let mut seen = bloom::BloomFilter::new(1_000, 0.01)?;
//! seen.insert("key");
//! assert!(seen.contains("key"));
//!
//! let copy = bloom::BloomFilter::from_bytes(&seen.to_bytes())?;
//! assert!(copy.contains("key"));
//! # Ok::<(), bloom::Error>(())
//! ```
//!
//! | filter | bits an item at 1% | for |
//! |---|---|---|
//! | [`BloomFilter`] | 9.6 | the least memory, above all at low rates |
//! | [`BlockedFilter`] | 10.5 | speed: one cache line a lookup, batch calls, and Parquet's bits |
//! | [`SharedFilter`] | 9.6 | inserts from many threads, with no lock |
//!
//! Items are strings, bytes and integers: see [`Item`]. The hashes are fixed, so that filters can be
//! stored and merged. Someone who knows the seed can therefore craft false positives; against that,
//! give [`BloomFilter::with_seed`] a secret one. A filter has at most 2<sup>40</sup> bits.

#![forbid(unsafe_code)]

mod block;
mod blocked;
mod error;
mod filter;
mod format;
mod item;
mod shape;
mod shared;
mod whole;

pub use blocked::BlockedFilter;
pub use error::Error;
pub use filter::BloomFilter;
pub use item::Item;
pub use shape::Shape;
pub use shared::SharedFilter;
