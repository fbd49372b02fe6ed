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
//! [`LfuCache`] is for one thread. [`SharedLfuCache`] is the same cache behind a mutex, for many
//! threads. Both are built on [`Cache`], as the caches of the `lru` crate are, and have the same
//! methods as those.
//!
//! By default a frequency never decreases, so a key that was once popular can stay for ever.
//! [`Lfu::ageing`] halves all frequencies at intervals, so that such a key is evicted in the end.

#![forbid(unsafe_code)]

mod buckets;
mod cache;
mod policy;
mod shared;

pub use cache::LfuCache;
pub use exact_cache::{Cache, EvictionPolicy, IntoIter, Iter, IterMut, Put, RandomState};
pub use linked_slab::Mark;
pub use policy::Lfu;
pub use shared::SharedLfuCache;
