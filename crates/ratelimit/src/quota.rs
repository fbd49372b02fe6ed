//! A quota is how much traffic is allowed: a count per period, and a burst.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::ConfigError;

/// Lengths of time in this file are in nanoseconds.
const SECOND: u64 = 1_000_000_000;
const DAY: u64 = 86_400 * SECOND;

/// This bound and the next keep the algorithms from overflowing: a count multiplied by a time
/// always fits in a `u128`, and so does the sum of a few such products.
const MAX_COUNT: u64 = 1_000_000_000_000_000_000;
const MAX_PERIOD: u64 = 100 * 365 * DAY;

/// Each unit of time, longest first: its length, and the names by which it can be written. The
/// first name is the one that is printed.
const UNITS: [(u64, &[&str]); 9] = [
    (365 * DAY, &["year", "years", "y", "yr"]),
    (7 * DAY, &["week", "weeks", "w", "wk"]),
    (DAY, &["d", "day", "days"]),
    (3_600 * SECOND, &["h", "hr", "hrs", "hour", "hours"]),
    (60 * SECOND, &["min", "m", "mins", "minute", "minutes"]),
    (SECOND, &["s", "sec", "secs", "second", "seconds"]),
    (1_000_000, &["ms"]),
    (1_000, &["us", "µs"]),
    (1, &["ns"]),
];

/// A count in a period, such as `"100/min"`, `"5/10s"` or `"1000 per 30 days"`.
///
/// The count and the burst are from 1 to 10<sup>18</sup>, and the period from a nanosecond to 100
/// years of 365 days. The rate is kept as the two whole numbers, so it is never rounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Quota {
    count: u64,
    /// In nanoseconds.
    period: u64,
    burst: u64,
}

impl Quota {
    /// Allows `count` in every `period`, with a burst of `count`.
    ///
    /// # Errors
    /// If either is zero or too large.
    pub fn new(count: u64, period: Duration) -> Result<Self, ConfigError> {
        let period = period.as_nanos().try_into().unwrap_or(u64::MAX);
        ConfigError::check_range(
            (1..=MAX_COUNT).contains(&count),
            "a quota's count",
            "from 1 to 10^18",
        )?;
        let in_range = (1..=MAX_PERIOD).contains(&period);
        ConfigError::check_range(in_range, "a quota's period", "above zero and at most 100 years")?;
        Ok(Self { count, period, burst: count })
    }

    /// Sets how much a bucket lets through at once. The window algorithms ignore it.
    ///
    /// # Errors
    /// If it is zero or too large.
    pub fn with_burst(self, burst: u64) -> Result<Self, ConfigError> {
        ConfigError::check_range((1..=MAX_COUNT).contains(&burst), "a burst", "from 1 to 10^18")?;
        Ok(Self { burst, ..self })
    }

    /// How much is allowed in each period.
    #[inline]
    pub fn count(self) -> u64 {
        self.count
    }

    /// The period.
    #[inline]
    pub fn period(self) -> Duration {
        Duration::from_nanos(self.period)
    }

    /// The period in nanoseconds.
    #[inline]
    pub fn period_nanos(self) -> u64 {
        self.period
    }

    /// How much a bucket lets through at once.
    #[inline]
    pub fn burst(self) -> u64 {
        self.burst
    }
}

impl FromStr for Quota {
    type Err = ConfigError;

    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let malformed = || ConfigError::NotAQuota(text.into());
        // Reject a capital M. It could mean months, and below it would be read as minutes.
        if text
            .trim_end()
            .strip_suffix('M')
            .is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
        {
            return Err(ConfigError::UnknownUnit("M".into()));
        }
        let plain = text.to_lowercase().replace(" per ", "/").replace('_', "");
        let (count, period) = plain.split_once('/').ok_or_else(malformed)?;
        let (multiple, unit) =
            period.split_at(period.find(char::is_alphabetic).ok_or_else(malformed)?);
        let count = whole_number(count).ok_or_else(malformed)?;
        let multiple = if multiple.trim().is_empty() { Some(1) } else { whole_number(multiple) };
        let known = UNITS.iter().find(|(_, names)| names.contains(&unit.trim()));
        let (nanos, _) = known.ok_or_else(|| ConfigError::UnknownUnit(unit.trim().into()))?;
        let period = nanos.saturating_mul(multiple.ok_or_else(malformed)?);
        Self::new(count, Duration::from_nanos(period))
    }
}

/// Parses decimal digits. A number that is too large becomes `u64::MAX`, so that the caller reports
/// it as out of range and not as malformed.
fn whole_number(text: &str) -> Option<u64> {
    let digits = text.trim();
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u64::MAX))
}

/// Writes the count and the period, in a form that parses back. The burst is not shown.
impl fmt::Display for Quota {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fits = UNITS.iter().find(|(nanos, _)| self.period.is_multiple_of(*nanos));
        let (nanos, names) = fits.ok_or(fmt::Error)?;
        match self.period / nanos {
            1 => write!(out, "{}/{}", self.count, names[0]),
            multiple => write!(out, "{}/{multiple}{}", self.count, names[0]),
        }
    }
}
