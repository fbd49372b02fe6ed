//! The thread-safe LFU cache. Its methods are written in the `exact-cache` crate.

use crate::LfuCache;

exact_cache::define_shared_cache! {
    /// An [`LfuCache`] that threads share through `&self`, with the same exact eviction order.
    pub struct SharedLfuCache(LfuCache);
}
