//! The cases that an interviewer asks about once the basics work.

use std::time::Duration;

use ratelimit::LeakyBucket;
use spec_kit::expect;

use crate::support::{Key, at, bucket, edges, quota, secs};

/// Idle time is not saved up. After any pause, the second request still waits a whole interval.
#[test]
fn idle_time_is_not_saved() {
    let mut key = Key::new(LeakyBucket::new, bucket("2/s", 4));
    _ = key.check(at(0.0), 1);
    expect("delay", key.check(at(60.0), 1).delay, secs(0.0));
    expect("delay", key.check(at(60.0), 1).delay, secs(0.5));
}

/// A costly request takes that many intervals to drain, and whoever is behind it waits for them all.
#[test]
fn cost_holds_up_the_next_request() {
    let mut key = Key::new(LeakyBucket::new, bucket("2/s", 4));
    expect("delay", key.check(at(0.0), 3).delay, secs(0.0));
    expect("delay", key.check(at(0.0), 1).delay, secs(1.5));
}

/// Each delay is rounded up to a nanosecond, but the rounding must not add up: three thirds are 1s.
#[test]
fn rounding_does_not_add_up() {
    let mut key = Key::new(LeakyBucket::new, quota("3/s").with_burst(4).unwrap());
    for nanos in [0, 333_333_334, 666_666_667, 1_000_000_000] {
        expect("delay", key.check(at(0.0), 1).delay, Duration::from_nanos(nanos));
    }
}

/// A request with a cost goes whole or not at all, and a refusal uses no quota.
#[test]
fn cost_goes_whole_or_not_at_all() {
    edges::cost_goes_whole_or_not_at_all(LeakyBucket::new);
}

/// A cost above the limit can never fit, and is told so with `Decision::never`. Nothing overflows.
#[test]
fn too_large_can_never_fit() {
    edges::too_large_can_never_fit(LeakyBucket::new);
}

/// Calls can arrive out of order. A time that steps back must not make room.
#[test]
fn stepping_back_mints_nothing() {
    edges::stepping_back_mints_nothing(LeakyBucket::new);
}

/// From one a year to 10^18, on a real calendar. A cost is one number, not that many entries.
#[test]
fn extremes_do_not_overflow() {
    edges::extremes_do_not_overflow(LeakyBucket::new);
}
