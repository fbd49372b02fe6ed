//! The single-threaded LFU cache. The logic of its methods is in the `exact-cache` crate, and its
//! eviction order is in `policy.rs`.

use crate::{Lfu, Mark};

exact_cache::define_cache! {
    /// A map of bounded size that evicts the least frequently used entry. A tie goes against the
    /// least recently used. A new key has a frequency of 1.
    ///
    /// It iterates from the most frequently used entry to the least.
    pub struct LfuCache { policy: Lfu, mark: Mark }
}

impl<K: Hash + Eq, V, S: BuildHasher> LfuCache<K, V, S> {
    /// Returns how often `key` has been accessed, counting the `put` that added it. Asking does not
    /// count as an access.
    pub fn frequency<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        self.0.mark(key).map(|bucket| self.0.policy().frequency(bucket))
    }
}
