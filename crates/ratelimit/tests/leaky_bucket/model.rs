//! Random traffic, against a queue that is kept in exact fractions.

use ratelimit::LeakyBucket;

use crate::support::model::{Definition, agrees_with};
use crate::support::properties::{refill, retry_is_exact, stays_within, whole};

/// Every figure of every decision follows from the room in the queue, which drains at the rate.
#[test]
fn agrees_with_the_model() {
    agrees_with(LeakyBucket::new, Definition::LeakyBucket);
}

/// A refused request is still refused a nanosecond before its `retry_after`, and allowed at it.
#[test]
fn retry_after_is_exact() {
    retry_is_exact(LeakyBucket::new);
}

/// What has gone before a request never exceeds the rate, but for a nanosecond of rounding.
#[test]
fn requests_never_leave_faster_than_the_rate() {
    stays_within(LeakyBucket::new, |quota, span, last| refill(quota, span + 1) + whole(last));
}
