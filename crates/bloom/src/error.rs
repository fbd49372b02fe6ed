//! The errors of all the filters.

/// Why a filter cannot be made, merged or loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The false positive rate is not a number, or is out of range.
    #[error("a false positive rate must be at least 1e-30 and below 1")]
    Rate,
    /// The filter would be over 2<sup>40</sup> bits, or there is not the memory for it.
    #[error("the filter is too large: over 2^40 bits, or more than there is memory for")]
    TooLarge,
    /// The two filters differ in size, number of probes or seed, so they give an item different
    /// bits.
    #[error("only filters of the same size, probes and seed can be merged")]
    Incompatible,
    /// The bytes do not start with the magic number of a saved filter.
    #[error("these bytes are not a saved Bloom filter")]
    NotAFilter,
    /// The bytes are of a later version of the format.
    #[error("the filter was saved in version {0} of the format, which needs a newer program")]
    UnknownVersion(u8),
    /// The bytes hold a classic filter and were loaded as a blocked one, or the reverse.
    #[error("these bytes are another kind of filter: classic and blocked ones load separately")]
    WrongKind,
    /// The bytes were truncated, extended or altered.
    #[error("the saved filter is damaged: cut short, added to or altered")]
    Damaged,
}
