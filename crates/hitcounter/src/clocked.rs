//! A hit counter that takes its timestamps from a clock.

use std::time::Duration;

use crate::{Buckets, Clock, HitCounter};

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
        self.counter.add(self.current_bucket(), hits);
    }

    /// The hits in the window.
    pub fn count(&self) -> u64 {
        self.counter.count(self.current_bucket())
    }

    /// The hits in the last `span`, rounded up to whole buckets and at most the window.
    pub fn count_last(&self, span: Duration) -> u64 {
        self.counter.count_last(self.current_bucket(), self.buckets.covering(span))
    }

    /// The mean hits per second over the whole window.
    pub fn rate(&self) -> f64 {
        self.buckets.rate(self.count())
    }

    /// The hits of each bucket of the window, oldest first.
    pub fn series(&self) -> impl Iterator<Item = u64> + use<> {
        self.counter.series(self.current_bucket())
    }

    #[inline]
    fn current_bucket(&self) -> u64 {
        self.buckets.index_at(self.clock.now())
    }
}
