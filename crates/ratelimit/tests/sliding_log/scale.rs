//! Memory follows the limit, and time does not.

use std::time::Duration;

use ratelimit::{Algorithm, Quota, SlidingLog, Time};

use crate::support::edges::memory_stays_under;

/// Requests that have left the window are dropped from the log.
#[test]
fn the_log_holds_only_live_requests() {
    memory_stays_under(SlidingLog::new, 200_000);
}

/// A request takes about as long with a long log as with a short one. Adding the log up, or
/// shifting it along, is O(n) each time.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_the_log() {
    let second = |count: usize| Time::from_secs(count as u64);
    let full = |size: usize| {
        let log =
            SlidingLog::new(Quota::new(size as u64, Duration::from_secs(size as u64)).unwrap());
        let mut state = log.start(Time::ZERO);
        (0..size).for_each(|count| _ = log.check(&mut state, second(count), 1));
        (log, state)
    };
    spec_kit::stays_flat("one allowed and one refused", full, |(log, state), size, count| {
        (0..2).for_each(|_| _ = std::hint::black_box(log.check(state, second(size + count), 1)));
    });
}
