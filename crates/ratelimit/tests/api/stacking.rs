//! Several limits on one key.

use ratelimit::{FixedWindow, Limiter, ManualClock, Quota, SlidingCounter, Stacked, TokenBucket};

use crate::support::properties::retry_is_exact;
use crate::support::{at, letters, quota, secs};

#[test]
fn a_refusal_by_one_limit_costs_nothing_under_the_other() {
    let clock = ManualClock::new();
    let both = Stacked(FixedWindow::new(quota("5/day")), TokenBucket::new(quota("3/min")));
    let limiter = Limiter::with_clock(both, &clock);
    assert_eq!(letters(5, || limiter.check()), "YYYnn");

    clock.set(at(60.0));
    let refused = limiter.check_cost(3);
    assert_eq!((refused.limit, refused.remaining), (5, 2));
    assert_eq!(refused.retry_after, Some(secs(86_340.0)));
    assert!(limiter.check_cost(4).can_never_fit());
    assert_eq!(letters(3, || limiter.check()), "YYn");
}

#[test]
fn stacked_limits_are_refunded_and_changed_together() {
    let both = |a, b| Stacked(FixedWindow::new(quota(a)), TokenBucket::new(quota(b)));
    let limiter = Limiter::with_clock(both("3/day", "3/min"), &ManualClock::new());
    limiter.refund(limiter.check_cost(3).part(1));
    limiter.set_algorithm(both("5/day", "5/min"));
    assert_eq!(letters(4, || limiter.check()), "YYYn");
}

#[test]
fn a_stack_has_an_exact_retry_time() {
    retry_is_exact(|quota| {
        let slower = Quota::new(quota.count() * 2, quota.period() * 3).unwrap();
        Stacked(TokenBucket::new(quota), SlidingCounter::new(slower))
    });
}

#[test]
fn a_late_refund_does_not_refill_a_bucket_that_is_stacked_on_a_longer_limit() {
    let clock = ratelimit::ManualClock::new();
    let stack = Stacked(
        TokenBucket::new("10/s".parse().unwrap()),
        FixedWindow::new("5000/day".parse().unwrap()),
    );
    let limiter = ratelimit::Limiter::with_clock(stack, &clock);
    let first = limiter.check_cost(10);
    clock.advance(std::time::Duration::from_secs(5));
    assert!(limiter.check_cost(10).allowed);
    limiter.refund(first);
    assert!(!limiter.check().allowed);
}
