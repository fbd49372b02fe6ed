//! Random traffic, against each algorithm's definition in exact fractions.

use ratelimit::{FixedWindow, SlidingCounter, TokenBucket};

use crate::support::model::{Definition, agrees_with};
use crate::support::properties::{refill, retry_is_exact, stays_within, whole};

/// Every figure of every decision is what a bucket that is kept in exact fractions gives.
#[test]
fn token_bucket_agrees_with_the_model() {
    agrees_with(TokenBucket::new, Definition::TokenBucket);
}

/// Every figure of every decision follows from the requests admitted in this window.
#[test]
fn fixed_window_agrees_with_the_model() {
    agrees_with(FixedWindow::new, Definition::FixedWindow);
}

/// Every figure of every decision follows from the estimate, in exact fractions.
#[test]
fn sliding_counter_agrees_with_the_model() {
    agrees_with(SlidingCounter::new, Definition::SlidingCounter);
}

/// A refused request is still refused a nanosecond before its `retry_after`, and allowed at it.
#[test]
fn retry_after_is_exact() {
    retry_is_exact(TokenBucket::new);
    retry_is_exact(FixedWindow::new);
    retry_is_exact(SlidingCounter::new);
}

/// In any interval, a bucket or a sliding counter admits at most its limit plus the rate, and a
/// fixed window its limit for each window that the interval can touch.
#[test]
fn admissions_are_bounded_in_any_interval() {
    stays_within(TokenBucket::new, |quota, span, _| whole(quota.burst()) + refill(quota, span));
    stays_within(SlidingCounter::new, |quota, span, _| whole(quota.count()) + refill(quota, span));
    stays_within(FixedWindow::new, |quota, span, _| {
        whole(quota.count() * (span.div_ceil(quota.period_nanos()) + 1))
    });
}
