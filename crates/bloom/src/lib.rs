//! Bloom filters: sets that take a few bits per item. A lookup can give a false positive, but never
//! a false negative.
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
//! | filter | bits per item at a 1% false positive rate | choose it for |
//! |---|---|---|
//! | [`BloomFilter`] | 9.6 | the least memory, above all at low rates |
//! | [`BlockedFilter`] | 10.5 | speed: one cache line per lookup, and batch calls. It has Parquet's bit layout |
//! | [`SharedFilter`] | 9.6 | inserts from many threads, with no lock |
//!
//! [`BloomFilter`] is the classic filter (Bloom, 1970), and finds an item's bits by double hashing
//! (Kirsch and Mitzenmacher, 2006). [`BlockedFilter`] is the split-block filter of Apache Parquet.
//!
//! Items are strings, bytes and integers: see [`Item`]. The hashes are fixed, so that filters can
//! be stored and merged. Someone who knows the seed can therefore craft false positives. To prevent
//! that, give [`BloomFilter::with_seed`] a secret seed. A filter has at most 2<sup>40</sup> bits.

#![forbid(unsafe_code)]

mod block;
mod blocked;
mod bulk;
mod error;
mod filter;
mod format;
mod item;
mod shape;
mod shared;

pub use blocked::BlockedFilter;
pub use error::Error;
pub use filter::BloomFilter;
pub use item::Item;
pub use shape::Shape;
pub use shared::SharedFilter;
