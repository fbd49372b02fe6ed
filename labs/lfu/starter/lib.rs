//! A least-frequently-used cache. Write `cache.rs` first, then `shared.rs`.

#![forbid(unsafe_code)]

mod cache;
mod put;
mod shared;

pub use cache::LfuCache;
pub use put::Put;
pub use shared::SharedLfuCache;
