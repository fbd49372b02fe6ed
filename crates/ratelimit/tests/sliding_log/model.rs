//! Random traffic, against a log that forgets nothing.

use ratelimit::{Quota, SlidingLog};

use crate::support::properties::{Model, agrees_with, retry_is_exact, spent, stays_within, whole};

/// Every figure of every decision follows from the requests that are under one window old.
#[test]
fn agrees_with_the_model() {
    let available = |quota: Quota, history: &[_], now: u64| {
        whole(quota.count()) - spent(history, |time| now - time < quota.period_nanos())
    };
    agrees_with(SlidingLog::new, &Model { limit: Quota::count, available, queues: false });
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
