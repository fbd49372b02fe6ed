//! Memory comes back by itself, and no one caller pays for all of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use spec_kit::{call, note, require};

use crate::spy::Spy;
use crate::traced::Limiter;

/// Keys that have recovered are swept by ordinary calls, so one-off keys do not pile up for ever.
#[test]
fn one_off_keys_do_not_pile_up() {
    let limiter = Limiter::new("1/s");
    note("200,000 different keys, 10ms apart, so only about 100 are throttled at any time");
    limiter.traffic(0..200_000, 10);
    call("len()", || limiter.keyed.len()).satisfies("at most 20,000", |len| *len <= 20_000);
}

/// After a flood, calls on one key are enough to clear all the others away, wherever they are kept.
#[test]
fn any_traffic_clears_up_after_a_flood() {
    let limiter = Limiter::new("1/s");
    note("50,000 different keys at once, then 200,000 calls on one key, 10ms apart");
    limiter.traffic(0..50_000, 0);
    limiter.traffic(std::iter::repeat_n(0, 200_000), 10);
    call("len()", || limiter.keyed.len()).satisfies("at most 100", |len| *len <= 100);
}

/// The sweep goes in steps. A call that looks at every key stalls its caller, and all behind it.
#[test]
fn no_call_sweeps_everything() {
    let looks = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&looks);
    let limiter = Limiter::of(Spy::new("1/s", move || _ = counter.fetch_add(1, Relaxed)));
    note("50,000 different keys at once, then 200,000 calls on one key, 10ms apart");
    limiter.traffic(0..50_000, 0);
    for _ in 0..200_000 {
        looks.store(0, Relaxed);
        limiter.traffic(0..1, 10);
        let looked = looks.load(Relaxed);
        require(looked <= 10_000, "at most 10,000 keys looked at in one call", looked);
    }
}
