//! Random traffic, against each algorithm's definition in exact fractions.

use ratelimit::{FixedWindow, Quota, SlidingCounter, TokenBucket};

use crate::support::properties::{
    Fraction, Model, agrees_with, refill, retry_is_exact, spent, stays_within, tokens, whole,
};

fn fixed_window(quota: Quota, history: &[(u64, u64)], now: u64) -> Fraction {
    let period = quota.period_nanos();
    whole(quota.count()) - spent(history, |time| time / period == now / period)
}

fn sliding_counter(quota: Quota, history: &[(u64, u64)], now: u64) -> Fraction {
    let period = quota.period_nanos();
    let previous = spent(history, |time| time / period + 1 == now / period);
    fixed_window(quota, history, now) - previous * whole(period - now % period) / whole(period)
}

/// Every figure of every decision is what a bucket that is kept in exact fractions gives.
#[test]
fn token_bucket_agrees_with_the_model() {
    agrees_with(TokenBucket::new, &Model { limit: Quota::burst, available: tokens, queues: false });
}

/// Every figure of every decision follows from the requests admitted in this window.
#[test]
fn fixed_window_agrees_with_the_model() {
    let model = Model { limit: Quota::count, available: fixed_window, queues: false };
    agrees_with(FixedWindow::new, &model);
}

/// Every figure of every decision follows from the estimate, in exact fractions.
#[test]
fn sliding_counter_agrees_with_the_model() {
    let model = Model { limit: Quota::count, available: sliding_counter, queues: false };
    agrees_with(SlidingCounter::new, &model);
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
