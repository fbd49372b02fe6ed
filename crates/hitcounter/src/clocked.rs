//! A counter that reads a clock.

use std::num::NonZeroU64;
use std::time::Duration;

use clock::Time;

use crate::{Clock, ConfigError, HitCounter};

/// A window, cut into buckets that start at multiples of their width on the clock.
///
/// A count covers the bucket under way and the whole ones before it. So a hit counts for at most
/// the window, and at least the window less one bucket.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Buckets {
    width_nanos: NonZeroU64,
    pub(crate) len: u64,
}

impl Buckets {
    /// `window`, in buckets of `width`.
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

    #[inline]
    pub(crate) fn number(self, time: Time) -> u64 {
        time.nanos() / self.width_nanos
    }

    /// How many buckets it takes to cover `span`, within the window.
    pub(crate) fn covering(self, span: Duration) -> u64 {
        span.as_nanos().div_ceil(self.width_nanos.get().into()).min(self.len.into()) as u64
    }

    pub(crate) fn rate(self, count: u64) -> f64 {
        count as f64 / Duration::from_nanos(self.width_nanos.get() * self.len).as_secs_f64()
    }
}

/// A [`HitCounter`] that takes its timestamps from a clock.
///
/// ```
/// use std::time::Duration;
/// use hitcounter::{Buckets, ClockedCounter};
///
/// let last_minute = Buckets::new(Duration::from_secs(60), Duration::from_millis(100))?;
/// let hits = ClockedCounter::new(last_minute);
/// hits.hit();
/// assert_eq!(hits.count(), 1);
/// # Ok::<(), hitcounter::ConfigError>(())
/// ```
#[derive(Debug)]
pub struct ClockedCounter {
    counter: HitCounter,
    buckets: Buckets,
    clock: Clock,
}

impl ClockedCounter {
    /// A counter on the system's clock.
    pub fn new(buckets: Buckets) -> Self {
        Self::with_clock(buckets, Clock::system())
    }

    /// A counter on a clock of your choice.
    pub fn with_clock(buckets: Buckets, clock: impl Into<Clock>) -> Self {
        let counter = HitCounter::new(buckets.len).expect("there is at least one bucket");
        Self { counter, buckets, clock: clock.into() }
    }

    /// Records one hit now.
    #[inline]
    pub fn hit(&self) {
        self.add(1);
    }

    /// Records several hits now.
    #[inline]
    pub fn add(&self, hits: u64) {
        self.counter.add(self.now(), hits);
    }

    /// The hits in the window.
    pub fn count(&self) -> u64 {
        self.counter.count(self.now())
    }

    /// The hits in the last `span`, rounded up to whole buckets and at most the window.
    pub fn count_last(&self, span: Duration) -> u64 {
        self.counter.count_last(self.now(), self.buckets.covering(span))
    }

    /// The mean hits a second over the whole window.
    pub fn rate(&self) -> f64 {
        self.buckets.rate(self.count())
    }

    /// The hits of each bucket of the window, oldest first.
    pub fn series(&self) -> impl Iterator<Item = u64> + use<> {
        self.counter.series(self.now())
    }

    #[inline]
    fn now(&self) -> u64 {
        self.buckets.number(self.clock.now())
    }
}
