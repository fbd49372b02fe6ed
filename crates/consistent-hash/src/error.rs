//! What can be wrong with a request to a ring.

/// A setting that a ring cannot honour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The weight is zero, or gives the node too many points.
    #[error("a weight must be at least 1, and give a node at most 1,048,576 points")]
    Weight,
    /// The load factor is under 1, or not a number.
    #[error("a load factor must be a finite number of at least 1")]
    LoadFactor,
    /// There is nowhere to put the keys.
    #[error("the ring has no nodes")]
    NoNodes,
}
