//! Traffic that the model stage does not reach: long runs, many keys, and keys whose hashes collide.

use std::collections::HashMap;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use ratelimit::{Algorithm, Clock, Keyed, ManualClock, Time, TokenBucket};
use spec_kit::{Colliding, call, clear_trace, expect, note};

use crate::support::{Readable, bucket};
use crate::traced::Limiter;

/// Through many sweeps, each decision is the one that a map of every key would give. That holds at any
/// rate, on any date, and for keys that have the same hash.
#[test]
fn a_long_run_agrees_with_a_map_that_never_forgets() {
    for (text, burst) in [("3/s", 1), ("1/min", 3), ("7/year", 2), ("1/ms", 20)] {
        clear_trace();
        note(format_args!("a token bucket of {text}, burst {burst}, for each key"));
        let quota = bucket(text, burst);
        let algorithm = TokenBucket::new(quota);
        let clock = ManualClock::new();
        clock.set(Time::from_secs(1_800_000_000));
        let keyed = Keyed::with_clock(algorithm, Clock::from(&clock));
        let new_state = algorithm.start(clock.now());
        let mut states = HashMap::new();
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..12_000 {
            let pause =
                if rng.random_ratio(1, 500) { quota.period() * 3 } else { quota.period() / 400 };
            clock.advance(Duration::from_nanos(rng.random_range(0..pause.as_nanos() as u64)));
            let key = Colliding(if rng.random() {
                rng.random_range(0..6)
            } else {
                rng.random_range(0..600)
            });
            let expected = algorithm.check(states.entry(key).or_insert(new_state), clock.now(), 1);
            call(format_args!("at {:?}, check({key:?})", clock.now()), || {
                Readable(keyed.check(&key))
            })
            .is(Readable(expected));
        }
        let throttled =
            states.values().filter(|state| !algorithm.has_recovered(state, clock.now())).count();
        let possible = throttled..=states.len();
        call("len()", || keyed.len())
            .satisfies(format!("{possible:?}"), |len| possible.contains(len));
    }
}

/// However many keys are throttled at once, none is forgotten, refused or confused with another.
#[test]
fn many_throttled_keys_are_all_remembered() {
    const KEYS: u32 = 300_000;
    let limiter = Limiter::new("1/day");
    note("300,000 different keys, 1ms apart, and then the same again");
    let allowed = || {
        let is_allowed = |key: &u32| {
            limiter.clock.advance(Duration::from_millis(1));
            limiter.keyed.check(key).allowed
        };
        (0..KEYS).filter(is_allowed).count()
    };
    expect("first requests allowed", allowed(), KEYS as usize);
    expect("second requests allowed", allowed(), 0);
    call("len()", || limiter.keyed.len()).is(KEYS as usize);
}

/// Whether a key is the only one, and whichever shard it is in, the limiter is not empty.
#[test]
fn one_key_is_counted_wherever_it_is() {
    for key in 0..100 {
        clear_trace();
        let limiter = Limiter::new("1/day");
        limiter.checks(key, 2).is("Yn");
        call("(len(), is_empty())", || (limiter.keyed.len(), limiter.keyed.is_empty()))
            .is((1, false));
    }
}
