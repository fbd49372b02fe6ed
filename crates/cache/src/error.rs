//! The errors in a cache's configuration.

/// Why [`Builder::build`](crate::Builder::build) rejected its settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// No capacity was set. For an unbounded cache, set it to `u64::MAX`.
    #[error("a cache needs a capacity: for no bound, give u64::MAX")]
    NoCapacity,
    /// A time to live or to idle is zero.
    #[error("a time to live or to idle must be above zero")]
    NoLifetime,
    /// The number of shards is zero, or too large.
    #[error("a cache has from 1 to 4,096 shards")]
    Shards,
}
