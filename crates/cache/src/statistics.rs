//! What a cache has done since it was built.

use std::ops::Add;

/// Counts of what a cache has done since it was built. Each shard keeps its own, under a lock that
/// the call already holds, so counting costs almost nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Calls of `get` or `get_or_load` that found a value.
    pub hits: u64,
    /// Calls of `get` or `get_or_load` that found no value.
    pub misses: u64,
    /// Loaders that were started.
    pub loads: u64,
    /// Loaders that failed, panicked or were cancelled.
    pub failed_loads: u64,
    /// Entries that were evicted to keep the cache within its capacity.
    pub evictions: u64,
    /// Entries that were removed because they had expired.
    pub expirations: u64,
}

impl Statistics {
    /// The fraction of lookups that were hits, from 0 to 1. It is 0 before the first lookup.
    pub fn hit_ratio(&self) -> f64 {
        self.hits as f64 / (self.hits + self.misses).max(1) as f64
    }
}

impl Add for Statistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hits: self.hits + other.hits,
            misses: self.misses + other.misses,
            loads: self.loads + other.loads,
            failed_loads: self.failed_loads + other.failed_loads,
            evictions: self.evictions + other.evictions,
            expirations: self.expirations + other.expirations,
        }
    }
}
