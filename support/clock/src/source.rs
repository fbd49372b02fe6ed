//! The two sources of time: the system clock, and a manual clock for tests.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use crate::Time;

/// A source of time: either the system clock, which is the default, or a [`ManualClock`].
#[derive(Debug, Clone)]
pub struct Clock(Source);

#[derive(Debug, Clone)]
enum Source {
    System(&'static Anchor),
    Manual(ManualClock),
}

/// A reading of the processor's time stamp counter and of the wall clock, taken at the same moment.
/// The current time is that wall-clock time plus however far the counter has advanced since.
#[derive(Debug)]
struct Anchor {
    counter: quanta::Clock,
    /// The counter's value at that moment, in ticks.
    reading: u64,
    /// The Unix time at that moment.
    time: Time,
    /// The nanoseconds per tick, as a fixed-point number with 32 fractional bits. Converting with a
    /// constant shift takes half the instructions of quanta's own conversion.
    nanos_per_tick: u64,
}

impl Anchor {
    /// The Unix time at which the counter shows `reading`.
    #[inline]
    fn time_at(&self, reading: u64) -> Time {
        let ticks = u128::from(reading.saturating_sub(self.reading));
        let elapsed_nanos = (ticks * u128::from(self.nanos_per_tick)) >> 32;
        Time::from_nanos(self.time.nanos() + elapsed_nanos as u64)
    }
}

static ANCHOR: LazyLock<Anchor> = LazyLock::new(|| {
    let counter = quanta::Clock::new();
    let unix = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Anchor {
        nanos_per_tick: counter.delta_as_nanos(0, 1 << 32),
        reading: counter.raw(),
        time: Time::ZERO + unix,
        counter,
    }
});

impl Clock {
    /// The system clock: the Unix time at the first call in this process, plus the monotonic time
    /// that has passed since. So a window of one day starts at midnight UTC, and later changes to
    /// the wall clock have no effect.
    ///
    /// The first call calibrates the processor's counter, which takes up to 200 ms.
    pub fn system() -> Self {
        Self(Source::System(&ANCHOR))
    }

    /// The current time. Readings on two cores can be a few nanoseconds out of order.
    #[inline]
    pub fn now(&self) -> Time {
        match &self.0 {
            Source::System(anchor) => anchor.time_at(anchor.counter.raw()),
            Source::Manual(manual) => manual.now(),
        }
    }

    /// Blocks this thread for `span`. A manual clock is advanced instead, so no test has to wait.
    pub fn sleep(&self, span: Duration) {
        match &self.0 {
            Source::System(_) => std::thread::sleep(span),
            Source::Manual(manual) => manual.advance(span),
        }
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self::system()
    }
}

impl From<&ManualClock> for Clock {
    fn from(manual: &ManualClock) -> Self {
        Self(Source::Manual(manual.clone()))
    }
}

/// A clock that moves only when it is told to. Its clones show the same time.
#[derive(Debug, Clone, Default)]
pub struct ManualClock(Arc<AtomicU64>);

impl ManualClock {
    /// Creates a clock that shows [`Time::ZERO`].
    pub fn new() -> Self {
        Self::default()
    }

    /// The time that it shows.
    #[inline]
    pub fn now(&self) -> Time {
        // This lets the model checker move the clock between two readings in one call.
        #[cfg(groundwork_shuttle)]
        checked_sync::allow_switch();
        Time::from_nanos(self.0.load(Ordering::SeqCst))
    }

    /// Sets the time, which may be earlier than it was.
    pub fn set(&self, time: Time) {
        self.0.store(time.nanos(), Ordering::SeqCst);
    }

    /// Moves the time forward by `span`.
    pub fn advance(&self, span: Duration) {
        let later = |nanos| (Time::from_nanos(nanos) + span).nanos();
        self.0.update(Ordering::SeqCst, Ordering::SeqCst, later);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_clock_counts_from_the_unix_epoch() {
        let start_of_2020 = Time::from_secs(1_577_836_800);
        assert!(Clock::system().now() > start_of_2020);
    }

    #[test]
    fn ticks_are_scaled_as_quanta_scales_them() {
        let Anchor { counter, reading, time, .. } = &*ANCHOR;
        for ticks in [0, 1_000, 1 << 32, 1 << 56] {
            let ours = ANCHOR.time_at(reading + ticks).nanos() - time.nanos();
            let theirs = counter.delta_as_nanos(0, ticks);
            assert!(ours.abs_diff(theirs) <= 1 + (ticks >> 32), "{ours} against {theirs}");
        }
        assert_eq!(
            ANCHOR.time_at(reading.saturating_sub(5)),
            *time,
            "a reading from before the anchor"
        );
    }

    #[test]
    fn sleeping_moves_a_manual_clock_and_saturates() {
        let manual = ManualClock::new();
        Clock::from(&manual).sleep(Duration::from_secs(2));
        assert_eq!(manual.now().since(Time::from_millis(500)), Duration::from_millis(1_500));
        manual.advance(Duration::MAX);
        assert_eq!(manual.now(), Time::MAX);
    }
}
