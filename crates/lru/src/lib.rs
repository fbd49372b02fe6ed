//! An exact least-recently-used cache, O(1) in every lookup, insert and removal.
//!
//! ```
//! use lru::{LruCache, Put};
//!
//! let mut cache = LruCache::new(2);
//! cache.put("a", 1);
//! cache.put("b", 2);
//! assert_eq!(cache.get("a"), Some(&1)); // a use, so "b" is now the oldest
//! assert_eq!(cache.put("c", 3), Put::Evicted("b", 2));
//! ```
//!
//! [`Cache`] lists the methods. [`SharedLruCache`] is the same cache for many threads, in the same exact order.
//!
//! # Memory
//!
//! Memory follows the entries, not the capacity. A full cache allocates nothing more, and holds:
//!
//! | `size_of::<(K, V)>()` | bytes an entry |
//! |---|---|
//! | 16, such as two `u64`s | 62 |
//! | 32, such as a `String` and a `u64` | 79 |
//! | over 32 | that size + 40 |
//!
//! A cache holds at most 2<sup>31</sup> entries, whatever its capacity.

#![forbid(unsafe_code)]

mod cache;

pub use cache::{Lru, LruCache, SharedLruCache};
pub use exact_cache::{Cache, IntoIter, Iter, IterMut, Put, RandomState, Shared};
