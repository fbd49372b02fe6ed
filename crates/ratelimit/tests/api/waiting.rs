//! Waiting instead of being refused. Sleeping on a manual clock advances it, so no test waits.

use std::future::{pending, ready};
use std::task::{Context, Waker};
use std::time::Duration;

use checked_sync::block_on;
use ratelimit::{Kind, Time};

use crate::keyed;
use crate::support::{at, secs};

#[test]
fn a_wait_ends_when_the_request_may_go() {
    for (kind, expected) in
        [(Kind::TokenBucket, 5.0), (Kind::FixedWindow, 10.0), (Kind::LeakyBucket, 10.0)]
    {
        let (limiter, clock) = keyed(kind, "2/10s");
        assert!(limiter.check_cost("a", 2).allowed);
        let decision = limiter.wait("a", 1, Duration::MAX);
        assert_eq!((decision.allowed, decision.delay), (true, Duration::ZERO));
        assert_eq!(clock.now(), at(expected), "{kind}");
    }
}

#[test]
fn a_wait_that_would_be_too_long_returns_at_once_and_uses_nothing() {
    for &kind in Kind::ALL {
        let (limiter, clock) = keyed(kind, "2/10s");
        assert!(limiter.check_cost("a", 2).allowed);
        let before = limiter.peek("a", 0);
        let decision = limiter.wait("a", 1, secs(4.9));
        assert!(!decision.allowed && decision.retry_after.is_some(), "{kind}");
        assert!(limiter.wait("a", u64::MAX, Duration::MAX).can_never_fit());
        assert_eq!((clock.now(), limiter.peek("a", 0)), (Time::ZERO, before), "{kind}");
    }
}

#[test]
fn the_timeout_covers_both_the_wait_for_room_and_the_delay() {
    let (limiter, clock) = keyed(Kind::LeakyBucket, "2/10s");
    assert!(limiter.check_cost("a", 2).allowed);
    assert!(!limiter.wait("a", 1, secs(9.9)).allowed);
    assert_eq!(clock.now(), Time::ZERO);
    assert!(limiter.wait("a", 1, secs(10.0)).allowed);
}

#[test]
fn an_async_waiter_that_is_always_overtaken_gives_up_in_time() {
    fn sendable<F: Future + Send>(future: F) -> F {
        future
    }
    let (limiter, clock) = keyed(Kind::TokenBucket, "1/s");
    _ = limiter.check("a");
    let overtaken = |span| {
        clock.advance(span);
        assert!(limiter.check("a").allowed);
        ready(())
    };
    assert!(!block_on(sendable(limiter.wait_async("a", 1, secs(3.5), overtaken))).allowed);
    assert_eq!(clock.now(), at(3.0));
}

#[test]
fn a_cancelled_wait_uses_nothing() {
    for &kind in Kind::ALL {
        let (limiter, _) = keyed(kind, "4/10s");
        assert!(limiter.check_cost("a", if kind == Kind::LeakyBucket { 1 } else { 4 }).allowed);
        let before = limiter.peek("a", 1);
        let mut wait = Box::pin(limiter.wait_async("a", 1, Duration::MAX, |_| pending()));
        assert!(wait.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        drop(wait);
        // Once `WarmUp` has used up its stored permits, it cannot work out how many it had before
        // the request, so it does not refund it.
        assert!(limiter.peek("a", 1) == before || kind == Kind::WarmUp, "{kind}");
    }
}
