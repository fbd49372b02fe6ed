//! The errors in a counter's configuration.

/// Why a window, or its buckets, were rejected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The window is zero.
    #[error("a window must be above zero")]
    EmptyWindow,
    /// The bucket width is zero, or does not divide the window.
    #[error("a window must be a whole number of buckets, each above zero, and under 584 years")]
    UnevenBuckets,
}
