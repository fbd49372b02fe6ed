//! What can be wrong with a limiter's settings.

/// A setting that no limiter could honour.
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
        /// What was asked for.
        name: String,
        /// The names that there are.
        known: String,
    },
    /// A number is zero, or too large.
    #[error("{setting} must be {range}")]
    OutOfRange {
        /// Which number.
        setting: &'static str,
        /// What it may be.
        range: &'static str,
    },
}

impl ConfigError {
    pub(crate) fn unless(ok: bool, setting: &'static str, range: &'static str) -> Result<(), Self> {
        if ok { Ok(()) } else { Err(Self::OutOfRange { setting, range }) }
    }
}
