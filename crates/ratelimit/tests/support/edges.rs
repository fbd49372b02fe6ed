//! Edge cases that every refusing algorithm shares.

use std::time::Duration;

use ratelimit::{Algorithm, Quota, Time};
use spec_kit::{clear_trace, expect, note, require};

use super::{Key, at, quota};

pub fn cost_goes_whole_or_not_at_all<A: Algorithm>(make: fn(Quota) -> A) {
    clear_trace();
    let mut key = Key::new(make, quota("5/10s"));
    expect("remaining", key.check(at(0.0), 3).remaining, 2);
    expect("allowed", key.check(at(0.0), 3).allowed, false);
    expect("allowed", key.check(at(0.0), 2).allowed, true);
}

pub fn too_large_can_never_fit<A: Algorithm>(make: fn(Quota) -> A) {
    clear_trace();
    let mut key = Key::new(make, quota("5/10s"));
    key.requests(at(0.0), 1);
    for cost in [6, u64::MAX] {
        expect("can never fit", key.check(at(0.0), cost).can_never_fit(), true);
    }
    key.requests(at(0.0), 5).is("YYYYn");
}

pub fn stepping_back_mints_nothing<A: Algorithm>(make: fn(Quota) -> A) {
    clear_trace();
    let mut key = Key::new(make, quota("2/2s"));
    let allowed = [10.0, 9.0, 10.0, 7.0, 10.0].map(|now| key.check(at(now), 1).allowed);
    expect("requests allowed", allowed.iter().filter(|allowed| **allowed).count(), 2);
}

pub fn extremes_do_not_overflow<A: Algorithm>(make: fn(Quota) -> A) {
    let year_2100 = Time::from_secs(130 * 365 * 86_400);
    for text in ["1/year", "1000003/year", "3000000001/s", "1000000000000000000/year"] {
        clear_trace();
        let quota = quota(text);
        let mut key = Key::new(make, quota);
        expect("allowed", key.check(year_2100, quota.count()).allowed, true);
        expect("allowed", key.check(year_2100, 1).allowed, false);
        let later = year_2100 + quota.period() * 2;
        expect("remaining", key.peek(later, 0).remaining, quota.count());
    }
}

/// 200,000 requests over 200 periods leave no more than `bytes` on the heap.
pub fn memory_stays_under<A: Algorithm>(make: fn(Quota) -> A, bytes: u64) {
    clear_trace();
    let mut key = Key::new(make, quota("500/s"));
    note("a request every millisecond for 200 seconds");
    let usage = allocation_counter::measure(|| {
        for millis in 0..200_000 {
            _ = key.algorithm.check(&mut key.state, Time::from_millis(millis), 1);
        }
    });
    require(
        usage.bytes_max <= bytes,
        format!("at most {bytes} bytes on the heap"),
        usage.bytes_max,
    );
}

pub fn a_long_gap_is_one_step<A: Algorithm>(make: fn(Quota) -> A) {
    clear_trace();
    let mut key = Key::new(make, quota("2/us"));
    key.requests(Time::ZERO, 2);
    key.requests(Time::ZERO + Duration::from_hours(100 * 365 * 24), 3).is("YYn");
}
