//! A limit for each key. `Y` is a request that is allowed, and `n` one that is refused.

use spec_kit::call;

use crate::traced::Limiter;

/// A key's state is kept from one call to the next.
#[test]
fn a_key_is_limited() {
    Limiter::new("2/min").checks(1, 3).is("YYn");
}

/// Each key has a state of its own.
#[test]
fn keys_do_not_share_quota() {
    let limiter = Limiter::new("2/min");
    call("is_empty()", || limiter.keyed.is_empty()).is(true);
    limiter.checks(1, 3);
    limiter.checks(2, 3).is("YYn");
    call("len()", || limiter.keyed.len()).is(2);
    call("is_empty()", || limiter.keyed.is_empty()).is(false);
}

/// The time comes from the clock that the limiter was given, and from no other.
#[test]
fn time_comes_from_the_given_clock() {
    let limiter = Limiter::new("2/min");
    limiter.checks(1, 2);
    limiter.set_clock(30.0);
    limiter.checks(1, 2).is("Yn");
}

/// The algorithm's decision is passed on whole.
#[test]
fn worked_example() {
    let limiter = Limiter::new("2/min");
    (0..3).for_each(|_| _ = limiter.check(1));
    limiter.set_clock(10.0);
    _ = limiter.check(1);
    _ = limiter.check(2);
    spec_kit::assert_transcript!("worked_example");
}
