//! The error for a limiter's invalid settings.

/// An invalid quota, algorithm name or other setting.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The text is not a count, a slash and a period.
    #[error("{0:?} is not a quota: write a whole count and a period, like 100/min or 5/10s")]
    NotAQuota(String),
    /// The period's unit is not one that we know.
    #[error("{0:?} is not a unit of time: use ms, s, min, h, d, week or year")]
    UnknownUnit(String),
    /// The name is not an algorithm's.
    #[error("{name:?} is not an algorithm: use one of {known}")]
    UnknownAlgorithm {
        /// The name that was given.
        name: String,
        /// The valid names, separated by commas.
        known: String,
    },
    /// A number is zero, or too large.
    #[error("{setting} must be {range}")]
    OutOfRange {
        /// The setting's name, such as "a burst".
        setting: &'static str,
        /// Its valid range, in words.
        range: &'static str,
    },
}

impl ConfigError {
    /// Returns [`Self::OutOfRange`] unless `ok` is true.
    pub(crate) fn check_range(
        ok: bool,
        setting: &'static str,
        range: &'static str,
    ) -> Result<(), Self> {
        if ok { Ok(()) } else { Err(Self::OutOfRange { setting, range }) }
    }
}
