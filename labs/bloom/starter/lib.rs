//! A Bloom filter. Write `shape.rs`, then `filter.rs`, then `shared.rs`.

#![forbid(unsafe_code)]

mod error;
mod filter;
mod item;
mod shape;
mod shared;

pub use error::Error;
pub use filter::BloomFilter;
pub use item::Item;
pub use shape::Shape;
pub use shared::SharedFilter;
