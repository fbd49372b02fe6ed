//! How long records live, and how many there may be.

use std::time::Duration;

use crate::Clock;

/// What becomes of a duplicate that arrives while the first request is still running.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Duplicates {
    /// It waits, and shares the result.
    #[default]
    Wait,
    /// It is told [`Error::InFlight`](crate::Error::InFlight) at once.
    Refuse,
}

/// A store's settings. Change some with `Settings { lifetime, ..Settings::default() }`.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How long a result is replayed, from when it is recorded. 24 hours by default.
    pub lifetime: Duration,
    /// The most records, running or finished. A full store refuses new keys, and never drops an
    /// unexpired record for them. 1,048,576 by default.
    pub max_records: usize,
    /// The most records of one scope. `None`, the default, is half of `max_records`.
    pub max_records_a_scope: Option<usize>,
    /// Whether a duplicate waits, which is the default.
    pub duplicates: Duplicates,
    /// The system's clock by default.
    pub clock: Clock,
}

impl Default for Settings {
    fn default() -> Self {
        Self::on(Clock::system())
    }
}

impl Settings {
    /// The defaults, on this clock.
    pub fn on(clock: impl Into<Clock>) -> Self {
        Self {
            lifetime: Duration::from_hours(24),
            max_records: 1 << 20,
            max_records_a_scope: None,
            duplicates: Duplicates::Wait,
            clock: clock.into(),
        }
    }

    pub(crate) fn checked(self) -> Result<Self, ConfigError> {
        if self.lifetime.is_zero() {
            Err(ConfigError::NoLifetime)
        } else if self.max_records == 0 || self.max_records_a_scope == Some(0) {
            Err(ConfigError::NoRoom)
        } else {
            Ok(self)
        }
    }
}

/// Settings under which nothing could be remembered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The lifetime is zero.
    #[error("a record's lifetime must be above zero")]
    NoLifetime,
    /// A cap on records is zero.
    #[error("a cap on records must be at least 1")]
    NoRoom,
}
