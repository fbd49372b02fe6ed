//! Random traffic, against a log that forgets nothing.

use ratelimit::SlidingLog;

use crate::support::model::{Definition, agrees_with};
use crate::support::properties::{retry_is_exact, stays_within, whole};

/// Every figure of every decision follows from the requests that are under one window old.
#[test]
fn agrees_with_the_model() {
    agrees_with(SlidingLog::new, Definition::SlidingLog);
}

/// A refused request is still refused a nanosecond before its `retry_after`, and allowed at it.
#[test]
fn retry_after_is_exact() {
    retry_is_exact(SlidingLog::new);
}

/// No interval shorter than the period, wherever it starts, admits more than the count.
#[test]
fn admissions_are_bounded_in_any_interval() {
    stays_within(SlidingLog::new, |quota, span, _| {
        whole(quota.count() * (span / quota.period_nanos() + 1))
    });
}
