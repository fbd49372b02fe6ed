//! The single-threaded LRU cache. The logic of its methods is in the `exact-cache` crate, and its
//! eviction order is in `policy.rs`.

use crate::Lru;

exact_cache::define_cache! {
    /// A map of bounded size that evicts the least recently used entry.
    ///
    /// It iterates from the most recently used entry to the least.
    ///
    /// ```
    /// let mut visits = lru::LruCache::new(100);
    /// *visits.get_or_insert_with("/home", || 0) += 1;
    /// *visits.get_or_insert_with("/home", || 0) += 1;
    /// assert_eq!(visits.peek("/home"), Some(&2));
    /// ```
    pub struct LruCache { policy: Lru, mark: () }
}
