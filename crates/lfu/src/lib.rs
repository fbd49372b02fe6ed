//! An exact least-frequently-used cache, O(1) in every lookup, insert and removal.
//!
//! ```
//! use lfu::{LfuCache, Put};
//!
//! let mut cache = LfuCache::new(2);
//! cache.put("a", 1);
//! cache.get("a");
//! cache.put("b", 2);
//! assert_eq!(cache.frequency("a"), Some(2));
//! assert_eq!(cache.put("c", 3), Put::Evicted("b", 2)); // newer than "a", but used less
//! ```
//!
//! The API and the storage are those of the `lru` crate: [`Cache`] lists the methods.
//! [`SharedLfuCache`] is the same cache for many threads, and [`Lfu::ageing`] lets yesterday's
//! favourites leave.

#![forbid(unsafe_code)]

mod cache;
mod runs;

pub use cache::{Lfu, LfuCache, SharedLfuCache};
pub use exact_cache::{Cache, IntoIter, Iter, IterMut, Put, RandomState, Shared};
