//! An exact least-recently-used cache, O(1) in every lookup, insert and removal.
//!
//! ```
//! use lru::{LruCache, Put};
//!
//! let mut cache = LruCache::new(2);
//! cache.put("a", 1);
//! cache.put("b", 2);
//! assert_eq!(cache.get("a"), Some(&1)); // an access, so "b" is now the least recently used
//! assert_eq!(cache.put("c", 3), Put::Evicted("b", 2));
//! ```
//!
//! [`LruCache`] is for one thread. [`SharedLruCache`] is the same cache behind a mutex, for many
//! threads. Both are built on [`Cache`], which is generic over the eviction policy.
//!
//! # Memory
//!
//! Memory grows with the number of entries, and is not reserved for the capacity in advance. Once a
//! cache is full it allocates nothing more, and uses:
//!
//! | `size_of::<(K, V)>()` | bytes per entry |
//! |---|---|
//! | 16, such as two `u64`s | 62 |
//! | 32, such as a `String` and a `u64` | 79 |
//! | over 32 | that size + 40 |
//!
//! A cache holds at most 2<sup>31</sup> entries, whatever its capacity.

#![forbid(unsafe_code)]

mod cache;
mod policy;
mod shared;

pub use cache::LruCache;
pub use exact_cache::{Cache, EvictionPolicy, IntoIter, Iter, IterMut, Put, RandomState};
pub use policy::Lru;
pub use shared::SharedLruCache;
