//! How a window of clock time is divided into buckets.

use std::num::NonZeroU64;
use std::time::Duration;

use clock::Time;

use crate::ConfigError;

/// The length of a sliding window, and the width of the buckets in which its hits are counted.
///
/// Buckets start at multiples of their width on the clock. A count covers the current bucket and
/// the complete ones before it. So a hit is counted for at most the window, and for at least the
/// window minus one bucket.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Buckets {
    width_nanos: NonZeroU64,
    /// The number of buckets in the window.
    pub(crate) len: u64,
}

impl Buckets {
    /// Divides `window` into buckets that are each `width` long.
    ///
    /// # Errors
    /// If either is zero, or the window is not a whole number of buckets.
    pub fn new(window: Duration, width: Duration) -> Result<Self, ConfigError> {
        let nanos =
            |span: Duration| span.as_nanos().try_into().map_err(|_| ConfigError::UnevenBuckets);
        let window = NonZeroU64::new(nanos(window)?).ok_or(ConfigError::EmptyWindow)?.get();
        let width = NonZeroU64::new(nanos(width)?).filter(|width| window % *width == 0);
        let width_nanos = width.ok_or(ConfigError::UnevenBuckets)?;
        Ok(Self { width_nanos, len: window / width_nanos })
    }

    /// The index of the bucket that `time` falls in, counted from the clock's zero.
    #[inline]
    pub(crate) fn index_at(self, time: Time) -> u64 {
        time.nanos() / self.width_nanos
    }

    /// How many buckets it takes to cover `span`, but at most as many as the window has.
    pub(crate) fn covering(self, span: Duration) -> u64 {
        span.as_nanos().div_ceil(self.width_nanos.get().into()).min(self.len.into()) as u64
    }

    /// The mean hits per second, given the `count` of a whole window.
    pub(crate) fn rate(self, count: u64) -> f64 {
        count as f64 / Duration::from_nanos(self.width_nanos.get() * self.len).as_secs_f64()
    }
}
