//! Giving quota back.

use ratelimit::{Algorithm, AnyAlgorithm, Grant, Kind, Refund, Time};
use spec_kit::{note, require};

use crate::support::properties::for_any_traffic;
use crate::support::{Key, at, letters, secs};
use crate::{REFUSING, keyed};

#[test]
fn a_prompt_refund_undoes_the_request() {
    for kind in Kind::ALL {
        for idle in [0.0, 100.0] {
            let (limiter, clock) = keyed(*kind, "5/10s");
            clock.set(at(idle));
            _ = limiter.check("a");
            let before = limiter.peek("a", 1);
            limiter.refund("a", limiter.check_cost("a", 2));
            assert_eq!(limiter.peek("a", 1), before, "{kind} after {idle} s");
        }
    }
}

#[test]
fn a_group_gets_back_what_its_route_refused() {
    for kind in REFUSING {
        let (group, _) = keyed(kind, "10/min");
        let (route, _) = keyed(kind, "3/min");
        let answers = letters(5, || {
            let taken = group.check("a");
            let decision = route.check("a");
            if !decision.allowed {
                group.refund("a", taken);
            }
            decision
        });
        assert_eq!((answers.as_str(), group.peek("a", 0).remaining), ("YYYnn", 7), "{kind}");
    }
}

#[test]
fn a_refusal_a_peek_or_an_old_grant_refunds_nothing() {
    for kind in REFUSING {
        let (limiter, clock) = keyed(kind, "2/10s");
        let old = limiter.check_cost("a", 2);
        clock.set(at(20.0));
        let peeked = limiter.peek("a", 2);
        assert_eq!(letters(2, || limiter.check("a")), "YY");
        for decision in [old, peeked, limiter.check("a")] {
            limiter.refund("a", decision);
        }
        assert_eq!(limiter.peek("a", 0).remaining, 0, "{kind}");
    }
}

#[test]
fn a_reservation_with_others_behind_it_is_not_given_out_again() {
    for kind in [Kind::LeakyBucket, Kind::SmoothBurst, Kind::WarmUp] {
        let (limiter, _) = keyed(kind, "4/4s");
        let [_, second, third] = [(); 3].map(|()| limiter.check("a"));
        limiter.refund("a", second);
        assert!(limiter.check("a").delay >= third.delay + secs(1.0), "{kind}");
    }
}

/// Refunds the first admitted request at the end, and compares the key with one that never got it.
#[test]
fn a_refund_never_leaves_more_than_if_the_request_had_not_been_made() {
    for &kind in Kind::ALL {
        for_any_traffic(|quota, requests| {
            let mut key = Key::new(|quota| AnyAlgorithm::new(kind, quota).unwrap(), quota);
            let mut without = key.algorithm.start(Time::ZERO);
            let mut first = None;
            for &(at, cost) in requests.iter().take(6) {
                let decision = key.check(at, cost);
                if decision.allowed && first.is_some() {
                    key.algorithm.charge(&mut without, at, cost);
                } else if decision.allowed {
                    first = Some(Grant {
                        at,
                        delay: decision.delay,
                        reset_after: decision.reset_after,
                        cost,
                    });
                }
            }
            let (Some(grant), Some(&(now, _))) = (first, requests.iter().take(6).next_back())
            else {
                return;
            };
            note(format_args!("{kind}: refund {grant:?}"));
            key.algorithm.refund(&mut key.state, now, grant);
            let got = key.peek(now, 0);
            let most = key.algorithm.decide(&without, now, 0);
            // Under `WarmUp` the refunded request has warmed the key up, so later delays may be shorter.
            let no_sooner = kind == Kind::WarmUp || got.delay >= most.delay;
            require(got.remaining <= most.remaining && no_sooner, format!("{most:?}"), "more");
        });
    }
}

#[test]
fn many_slow_requests_are_all_refunded() {
    let (limiter, clock) = keyed(Kind::TokenBucket, "100/min");
    let taken: Vec<_> = (0..100).map(|_| limiter.check("a")).collect();
    clock.set(at(1.0));
    taken.into_iter().for_each(|decision| limiter.refund("a", decision));
    assert!(limiter.peek("a", 0).reset_after < secs(0.001));
}

#[test]
fn a_clone_equals_its_decision_and_only_the_original_is_refunded() {
    for kind in REFUSING {
        let (limiter, _) = keyed(kind, "10/min");
        _ = limiter.check_cost("a", 4);
        let original = limiter.check_cost("a", 3);
        let clone = original.clone();
        assert_eq!(clone, original, "{kind}");
        assert_ne!(clone, limiter.peek("a", 3), "{kind}");
        limiter.refund("a", original);
        limiter.refund("a", clone);
        assert_eq!(limiter.peek("a", 0).remaining, 6, "{kind}");
    }
}

#[test]
fn a_clone_or_a_grant_from_before_a_change_refunds_nothing() {
    for kind in REFUSING {
        let (limiter, _) = keyed(kind, "10/s");
        let taken = limiter.check_cost("a", 10);
        limiter.refund("a", taken.clone());
        limiter.set_algorithm(crate::algorithm(kind, "10/h"));
        limiter.refund("a", taken);
        assert_eq!(limiter.peek("a", 0).remaining, 0, "{kind}");
    }
}

#[test]
fn a_smooth_burst_does_not_get_back_what_time_refilled() {
    let (limiter, clock) = keyed(Kind::SmoothBurst, "10/10s");
    clock.set(at(10.0));
    let first = limiter.check_cost("a", 5);
    clock.set(at(13.0));
    _ = limiter.check_cost("a", 9);
    limiter.refund("a", first);
    assert_eq!(limiter.peek("a", 0).remaining, 1);
}
