//! Random traffic, against a map that never forgets.

use std::collections::HashMap;

use proptest::prelude::*;
use ratelimit::{Algorithm, Time, TokenBucket};
use spec_kit::expect;

use crate::support::{Readable, quota};
use crate::traced::Limiter;

/// Whatever is swept, and when, each decision is the one that a map of every key would give.
#[test]
fn agrees_with_a_map_that_never_forgets() {
    let pause = prop_oneof![3 => Just(0), 3 => 1..15_u32, 1 => 15..200_u32];
    spec_kit::check_random_calls(1..4_u32, (0..4_u32, pause), |count, calls| {
        let text = format!("{count}/min");
        let limiter = Limiter::new(&text);
        let bucket = TokenBucket::new(quota(&text));
        let mut states = HashMap::new();
        let mut seconds = 0;
        for &(key, pause) in calls {
            if pause > 0 {
                seconds += pause;
                limiter.set_clock(seconds.into());
            }
            let state = states.entry(key).or_insert(bucket.start(Time::ZERO));
            let expected = Readable(bucket.check(state, limiter.clock.now(), 1));
            expect("decision", Readable(limiter.check(key)), expected);
        }
    });
}
