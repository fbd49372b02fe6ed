//! The cases that an interviewer asks about once the basics work.

use std::time::Duration;

use ratelimit::{FixedWindow, SlidingCounter, Time, TokenBucket};
use spec_kit::{expect, note};

use crate::support::{Key, at, edges, quota};

/// The arithmetic is exact. In floating point, 49 x (1 / 49) is just under one token.
#[test]
fn one_per_49_seconds_is_exact() {
    let mut key = Key::new(TokenBucket::new, quota("1/49s"));
    key.requests(at(0.0), 1).is("Y");
    key.requests(at(49.0), 1).is("Y");
}

/// A retry time is rounded up. A client that comes back when it was told to must be admitted.
#[test]
fn a_retry_time_is_rounded_up() {
    let mut key = Key::new(TokenBucket::new, quota("3/s"));
    key.requests(at(0.0), 3);
    let a_third = Duration::from_nanos(333_333_334);
    expect("retry_after", key.check(at(0.0), 1).retry_after, Some(a_third));
}

/// A greedy client gets the burst plus the rate, exactly, though a token's time is not whole.
#[test]
fn a_greedy_client_gets_burst_plus_rate() {
    let mut key = Key::new(TokenBucket::new, quota("700/min"));
    note("every millisecond from 0s to 60s, send until refused");
    expect("requests allowed", key.greedy((0..=60_000).map(Time::from_millis)), 1_400);
}

/// The previous window counts only if it is the one just before. An older one has faded entirely.
#[test]
fn a_window_that_is_not_adjacent_is_forgotten() {
    let mut key = Key::new(SlidingCounter::new, quota("2/10s"));
    key.requests(at(5.0), 2);
    key.requests(at(20.0), 3).is("YYn");
}

/// When the current window alone is full, the retry time lies in the next one, where it fades.
#[test]
fn a_full_sliding_counter_retries_in_the_next_window() {
    let mut key = Key::new(SlidingCounter::new, quota("2/10s"));
    key.requests(at(4.0), 2);
    expect("retry_after", key.check(at(4.0), 1).retry_after, Some(Duration::from_secs(11)));
}

/// A fixed window admits twice its limit across a boundary. The other two do not.
#[test]
fn the_boundary_burst() {
    let mut fixed = Key::new(FixedWindow::new, quota("5/10s"));
    fixed.requests(at(9.0), 5).is("YYYYY");
    fixed.requests(at(10.0), 5).is("YYYYY");
    let mut counter = Key::new(SlidingCounter::new, quota("5/10s"));
    counter.requests(at(9.0), 5).is("YYYYY");
    counter.requests(at(10.0), 5).is("nnnnn");
    let mut tokens = Key::new(TokenBucket::new, quota("5/10s"));
    tokens.requests(at(9.0), 5).is("YYYYY");
    tokens.requests(at(10.0), 5).is("nnnnn");
}

/// A request with a cost goes whole or not at all, and a refusal uses no quota.
#[test]
fn cost_goes_whole_or_not_at_all() {
    edges::cost_goes_whole_or_not_at_all(TokenBucket::new);
    edges::cost_goes_whole_or_not_at_all(FixedWindow::new);
    edges::cost_goes_whole_or_not_at_all(SlidingCounter::new);
}

/// A cost above the limit can never fit, and is told so with `Decision::never`. Nothing overflows.
#[test]
fn too_large_can_never_fit() {
    edges::too_large_can_never_fit(TokenBucket::new);
    edges::too_large_can_never_fit(FixedWindow::new);
    edges::too_large_can_never_fit(SlidingCounter::new);
}

/// Calls can arrive out of order. A time that steps back must not refill or reopen anything.
#[test]
fn stepping_back_mints_nothing() {
    edges::stepping_back_mints_nothing(TokenBucket::new);
    edges::stepping_back_mints_nothing(FixedWindow::new);
    edges::stepping_back_mints_nothing(SlidingCounter::new);
}

/// From one a year to billions a second, on a real calendar. A count times a time needs a `u128`.
#[test]
fn extremes_do_not_overflow() {
    edges::extremes_do_not_overflow(TokenBucket::new);
    edges::extremes_do_not_overflow(FixedWindow::new);
    edges::extremes_do_not_overflow(SlidingCounter::new);
}
