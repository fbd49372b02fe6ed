//! Changing a quota while running.

use ratelimit::{Builder, Kind, ManualClock};

use crate::support::{at, letters, secs};
use crate::{REFUSING, algorithm, keyed};

#[test]
fn what_was_used_counts_under_a_new_limit() {
    for kind in REFUSING {
        let (limiter, _) = keyed(kind, "3/min");
        assert_eq!(letters(4, || limiter.check("a")), "YYYn");
        limiter.set_algorithm(algorithm(kind, "5/min"));
        assert_eq!(letters(3, || limiter.check("a")), "YYn", "{kind}");
        limiter.set_algorithm(algorithm(kind, "2/min"));
        assert_eq!(letters(1, || limiter.check("a")), "n", "{kind}");
        assert_eq!(letters(3, || limiter.check("new")), "YYn", "{kind}");
        assert_eq!(limiter.algorithm(), algorithm(kind, "2/min"));
    }
}

#[test]
fn a_shorter_period_leaves_no_stale_refusal() {
    for kind in REFUSING {
        let (limiter, clock) = keyed(kind, "2/day");
        assert_eq!(letters(3, || limiter.check("a")), "YYn");
        clock.set(at(100.0));
        limiter.set_algorithm(algorithm(kind, "2/s"));
        assert!(limiter.peek("a", 1).retry_after.unwrap_or_default() <= secs(0.5), "{kind}");
    }
}

#[test]
fn a_longer_period_keeps_what_is_inside_it() {
    for kind in REFUSING {
        let (limiter, clock) = keyed(kind, "2/s");
        clock.set(at(100.0));
        assert_eq!(letters(2, || limiter.check("a")), "YY");
        limiter.set_algorithm(algorithm(kind, "3/day"));
        clock.set(at(200.0));
        assert_eq!(letters(2, || limiter.check("a")), "Yn", "{kind}");
    }
}

#[test]
fn setting_the_same_quota_changes_nothing() {
    for &kind in Kind::ALL {
        let (limiter, clock) = keyed(kind, "7/10s");
        _ = (limiter.check_cost("a", 3), limiter.check_cost("a", 2));
        clock.set(at(1.234));
        let before = limiter.peek("a", 4);
        limiter.set_algorithm(algorithm(kind, "7/10s"));
        assert_eq!(limiter.peek("a", 4), before, "{kind}");
    }
}

#[test]
fn a_delaying_algorithms_debt_is_paid_at_the_new_rate() {
    for kind in [Kind::SmoothBurst, Kind::WarmUp] {
        let (limiter, _) = keyed(kind, "1/s");
        _ = limiter.check_cost("a", 100);
        let slow = limiter.peek("a", 1).delay;
        limiter.set_algorithm(algorithm(kind, "10/s"));
        assert_eq!(limiter.peek("a", 1).delay, slow / 10, "{kind}");
    }
}

#[test]
fn a_change_reaches_the_overflow_buckets() {
    let builder = Builder::new(algorithm(Kind::TokenBucket, "2/min")).clock(&ManualClock::new());
    let limiter = builder.max_keys(0).keyed();
    limiter.refund("a", limiter.check("a"));
    assert_eq!(letters(3, || limiter.check("a")), "YYn");
    limiter.set_algorithm(algorithm(Kind::TokenBucket, "3/min"));
    assert_eq!(letters(2, || limiter.check("a")), "Yn");
    limiter.set_algorithm(algorithm(Kind::SlidingLog, "1/min"));
    assert_eq!(letters(2, || limiter.check("a")), "Yn");
}

#[test]
fn a_shorter_queue_gives_out_no_time_slot_twice() {
    let (limiter, clock) = keyed(Kind::LeakyBucket, "10/10s");
    _ = limiter.check_cost("a", 10);
    limiter.set_algorithm(algorithm(Kind::LeakyBucket, "2/2s"));
    assert!(limiter.wait("a", 1, secs(60.0)).allowed);
    assert_eq!(clock.now(), at(10.0));
}

#[test]
fn a_key_with_no_state_is_changed_like_an_idle_one() {
    let (limiter, clock) = keyed(Kind::SmoothBurst, "100/s");
    clock.set(at(10.0));
    limiter.set_algorithm(algorithm(Kind::SmoothBurst, "100/h"));
    assert_eq!(limiter.peek("a", 0).remaining, 100);
}

#[test]
fn a_waiter_sees_a_change_within_a_second() {
    let (limiter, clock) = keyed(Kind::TokenBucket, "1/day");
    _ = limiter.check("a");
    let wait = limiter.wait_async("a", 1, secs(1e6), |span| {
        limiter.set_algorithm(algorithm(Kind::TokenBucket, "10/s"));
        clock.advance(span);
        std::future::ready(())
    });
    assert_eq!((checked_sync::block_on(wait).allowed, clock.now()), (true, at(1.0)));
}
