//! What can be wrong with a cache's settings.

/// Settings with which no cache can be built.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// A cache with no bound must be asked for.
    #[error("a cache needs a capacity: for no bound, give u64::MAX")]
    NoCapacity,
    /// A time to live or to idle is zero.
    #[error("a time to live or to idle must be above zero")]
    NoLifetime,
    /// The number of shards is zero, or too large.
    #[error("a cache has from 1 to 4,096 shards")]
    Shards,
}
