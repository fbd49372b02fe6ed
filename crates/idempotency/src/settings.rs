//! The settings of an in-memory store: how long records live, and how many there may be.

use std::time::Duration;

use crate::Clock;

/// What happens to a duplicate that arrives while the first request is still running.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Duplicates {
    /// It waits for the first request, and gets the same result.
    #[default]
    Wait,
    /// It fails at once with [`Error::InFlight`](crate::Error::InFlight).
    Refuse,
}

/// The settings of an [`Idempotency`](crate::Idempotency) or a [`MemoryStore`](crate::MemoryStore).
///
/// ```
/// use std::time::Duration;
/// use idempotency::{Idempotency, MemorySettings};
///
/// let settings = MemorySettings::default().lifetime(Duration::from_hours(1)).max_records(10_000);
/// let charges = Idempotency::<u32, String>::with_settings(settings)?;
/// # Ok::<(), idempotency::ConfigError>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct MemorySettings {
    pub(crate) lifetime: Duration,
    pub(crate) max_records: usize,
    /// `None` stands for half of `max_records`.
    pub(crate) max_records_per_scope: Option<usize>,
    pub(crate) duplicates: Duplicates,
    pub(crate) clock: Clock,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self::with_clock(Clock::system())
    }
}

impl MemorySettings {
    /// The default settings, with this clock in place of the system's.
    pub fn with_clock(clock: impl Into<Clock>) -> Self {
        Self {
            lifetime: Duration::from_hours(24),
            max_records: 1 << 20,
            max_records_per_scope: None,
            duplicates: Duplicates::Wait,
            clock: clock.into(),
        }
    }

    /// Sets a result's TTL: how long it is replayed after it is recorded. 24 hours by default.
    pub fn lifetime(self, lifetime: Duration) -> Self {
        Self { lifetime, ..self }
    }

    /// Sets the maximum number of records, running or finished. 1,048,576 by default.
    ///
    /// A full store refuses new keys. It never evicts an unexpired record, since a retry would then
    /// run its operation again.
    pub fn max_records(self, max_records: usize) -> Self {
        Self { max_records, ..self }
    }

    /// Sets the maximum number of records of one scope, so that one caller cannot fill the store.
    /// It is half of [`max_records`](Self::max_records) by default.
    pub fn max_records_per_scope(self, max_records: usize) -> Self {
        Self { max_records_per_scope: Some(max_records), ..self }
    }

    /// Sets whether a duplicate of a running request waits, which is the default, or is refused.
    pub fn duplicates(self, duplicates: Duplicates) -> Self {
        Self { duplicates, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self, ConfigError> {
        if self.lifetime.is_zero() {
            Err(ConfigError::NoLifetime)
        } else if self.max_records == 0 || self.max_records_per_scope == Some(0) {
            Err(ConfigError::NoRoom)
        } else {
            Ok(self)
        }
    }
}

/// Why a store cannot be created: with these settings, it could not keep any record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The lifetime is zero.
    #[error("a record's lifetime must be above zero")]
    NoLifetime,
    /// A maximum number of records or bytes is zero.
    #[error("a cap on records must be at least 1")]
    NoRoom,
}
