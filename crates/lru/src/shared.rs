//! The thread-safe LRU cache. Its methods are written in the `exact-cache` crate.

use crate::LruCache;

exact_cache::define_shared_cache! {
    /// An [`LruCache`] that threads share through `&self`, with the same exact eviction order.
    ///
    /// ```
    /// let cache = lru::SharedLruCache::new(100);
    /// std::thread::scope(|scope| {
    ///     scope.spawn(|| cache.put("a", 1));
    ///     scope.spawn(|| cache.put("b", 2));
    /// });
    /// assert_eq!(cache.get("a"), Some(1));
    /// assert_eq!(cache.lock().pop(), Some(("b", 2)));
    /// ```
    pub struct SharedLruCache(LruCache);
}
