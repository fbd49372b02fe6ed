//! The cases that an interviewer asks about once the basics work.

use ratelimit::SlidingLog;
use spec_kit::expect;

use crate::support::{Key, at, edges, quota, secs};

/// A request that is exactly one window old is gone.
#[test]
fn one_whole_window_old_is_gone() {
    let mut key = Key::new(SlidingLog::new, quota("1/10s"));
    key.requests(at(0.0), 1);
    key.requests(at(9.999_999_999), 1).is("n");
    key.requests(at(10.0), 1).is("Y");
}

/// A sliding log has no boundary at which twice the limit gets through.
#[test]
fn there_is_no_boundary_burst() {
    let mut key = Key::new(SlidingLog::new, quota("5/10s"));
    key.requests(at(9.0), 5).is("YYYYY");
    key.requests(at(10.0), 5).is("nnnnn");
}

/// A costly request must wait for as many old requests to leave as it takes, not only the oldest.
#[test]
fn a_costly_request_waits_for_several_to_leave() {
    let mut key = Key::new(SlidingLog::new, quota("3/10s"));
    (0..3).for_each(|second| _ = key.check(at(second.into()), 1));
    expect("retry_after", key.check(at(5.0), 2).retry_after, Some(secs(6.0)));
}

/// A cost of 0 only reads. It adds no entry, so it does not put off the reset.
#[test]
fn a_cost_of_zero_leaves_no_entry() {
    let mut key = Key::new(SlidingLog::new, quota("3/10s"));
    _ = key.check(at(0.0), 1);
    expect("reset_after", key.check(at(4.0), 0).reset_after, secs(6.0));
    expect("reset_after", key.peek(at(5.0), 0).reset_after, secs(5.0));
}

/// A request with a cost goes whole or not at all, and a refusal uses no quota.
#[test]
fn cost_goes_whole_or_not_at_all() {
    edges::cost_goes_whole_or_not_at_all(SlidingLog::new);
}

/// A cost above the limit can never fit, and is told so with `Decision::never`. Nothing overflows.
#[test]
fn too_large_can_never_fit() {
    edges::too_large_can_never_fit(SlidingLog::new);
}

/// Calls can arrive out of order. A time that steps back must not make room.
#[test]
fn stepping_back_mints_nothing() {
    edges::stepping_back_mints_nothing(SlidingLog::new);
}

/// From one a year to 10^18, on a real calendar. A cost is one number, not that many entries.
#[test]
fn extremes_do_not_overflow() {
    edges::extremes_do_not_overflow(SlidingLog::new);
}
