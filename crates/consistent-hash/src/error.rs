//! The errors of a ring's methods.

/// Why a ring rejected a weight, or could not assign keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The weight is zero, or would give the node too many points (virtual nodes).
    #[error("a weight must be at least 1, and give a node at most 1,048,576 points")]
    Weight,
    /// The load factor is under 1, or not a number.
    #[error("a load factor must be a finite number of at least 1")]
    LoadFactor,
    /// The ring is empty, so keys cannot be assigned.
    #[error("the ring has no nodes")]
    NoNodes,
}
