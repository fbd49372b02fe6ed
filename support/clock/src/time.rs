//! A point in time, as a whole number of nanoseconds.

use std::fmt;
use std::ops::Add;
use std::time::Duration;

/// A point in time, in nanoseconds since the clock's zero. Arithmetic saturates at zero and at
/// [`Time::MAX`], and never overflows.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(u64);

impl Time {
    /// Where a manual clock starts. On the system clock, the Unix epoch.
    pub const ZERO: Self = Self(0);
    /// The latest time that can be represented, about 584 years after zero.
    pub const MAX: Self = Self(u64::MAX);

    /// The moment this many nanoseconds after zero.
    #[inline]
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    /// The moment this many milliseconds after zero.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1_000_000))
    }

    /// The moment this many seconds after zero.
    pub const fn from_secs(secs: u64) -> Self {
        Self(secs.saturating_mul(1_000_000_000))
    }

    /// Nanoseconds since zero.
    #[inline]
    pub const fn nanos(self) -> u64 {
        self.0
    }

    /// How long after `earlier` this is, or zero if it is not later.
    #[inline]
    pub const fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    #[inline]
    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.as_nanos().try_into().unwrap_or(u64::MAX)))
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { out.write_str("0s") } else { self.since(Self::ZERO).fmt(out) }
    }
}
