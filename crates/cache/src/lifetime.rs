//! How long an entry may last.

use std::time::Duration;

use clock::Time;

/// In nanoseconds, since a `Duration` would have to be converted on every call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lifetime(u64);

impl Lifetime {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ENDLESS: Self = Self(u64::MAX);

    #[inline]
    pub(crate) fn end(self, start: Time) -> Time {
        Time::from_nanos(start.nanos().saturating_add(self.0))
    }
}

impl From<Duration> for Lifetime {
    #[inline]
    fn from(span: Duration) -> Self {
        Self((Time::ZERO + span).nanos())
    }
}
