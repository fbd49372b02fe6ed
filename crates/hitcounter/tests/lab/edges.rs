//! The cases that an interviewer asks about once the basics work.

use hitcounter::{ConfigError, HitCounter};
use spec_kit::call;

use crate::traced::Counter;

/// A window of zero is an error, not a panic.
#[test]
fn a_window_of_zero_is_an_error() {
    call("new(0).err()", || HitCounter::new(0).err()).is(Some(ConfigError::EmptyWindow));
}

/// Time starts at 0, where `timestamp - window` would underflow, and a window of 1 is one second.
#[test]
fn the_first_seconds_work() {
    Counter::with(10, []).count(0).is(0);
    let counter = Counter::with(1, [0]);
    counter.count(0).is(1);
    counter.count(1).is(0);
}

/// After a long silence no old hit is left, although none of those seconds was written over.
#[test]
fn a_long_gap_leaves_nothing_behind() {
    Counter::with(10, (0..10).chain([25])).count(25).is(1);
}

/// A late hit counts if it is inside the window. One that is not must not damage a newer second.
#[test]
fn late_hits_count_only_inside_the_window() {
    Counter::with(10, [20, 19, 10]).count(20).is(2);
    spec_kit::clear_trace();
    let counter = Counter::with(10, [20, 20, 10]);
    counter.count(29).is(2);
}

/// A question about a time before the newest hit is answered for that hit's time.
#[test]
fn an_earlier_question_is_read_at_the_newest_hit() {
    Counter::with(300, [1, 301]).count(300).is(1);
}

/// Counting changes nothing. Asking about the far future does not make hits leave.
#[test]
fn counting_is_not_the_passing_of_time() {
    let counter = Counter::with(10, [5]);
    counter.count(1_000).is(0);
    counter.count(6).is(1);
}

/// `add` records several hits at once. Adding none is no hit, and does not move the time on.
#[test]
fn several_hits_at_once() {
    let counter = Counter::with(10, []);
    counter.add(5, 3);
    counter.add(500, 0);
    counter.count(5).is(3);
}

/// `count_last` counts over a shorter span. A longer one is the window.
#[test]
fn a_shorter_span() {
    let counter = Counter::with(10, [1, 8, 9]);
    counter.count_last(9, 2).is(2);
    counter.count_last(9, 0).is(0);
    counter.count_last(11, 99).is(2);
}

/// Timestamps may be as large as a `u64`, where `timestamp + window` would overflow.
#[test]
fn the_last_seconds_work() {
    Counter::with(10, [7, u64::MAX - 1, u64::MAX]).count(u64::MAX).is(2);
}
