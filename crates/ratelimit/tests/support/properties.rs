//! What holds for any traffic, checked on random traffic.

use std::time::Duration;

use num_rational::Ratio;
use proptest::prelude::*;
use proptest::sample::select;
use ratelimit::{Algorithm, Decision, Quota, Time};
use spec_kit::{expect, require};

use super::Key;

pub type Fraction = Ratio<i128>;

pub fn whole(number: u64) -> Fraction {
    Fraction::from(i128::from(number))
}

/// The quota that refills in `nanos`.
pub fn refill(quota: Quota, nanos: u64) -> Fraction {
    whole(nanos) * whole(quota.count()) / whole(quota.period_nanos())
}

/// A request, and the pause before it: so many twelfths of the period, and so many nanoseconds.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    twelfths: u64,
    nanos: u64,
    cost: u64,
}

/// Runs `check` on random quotas and requests. Periods of a few nanoseconds make rounding matter.
pub fn for_any_traffic(check: impl Fn(Quota, &[(Time, u64)])) {
    let period = select(vec![12_000_000_000, 49_000_000_000, 1_000_000_000, 24, 7]);
    let quotas = (1..=7_u64, period, 0..=7_u64).prop_map(|(count, period, burst)| {
        let quota = Quota::new(count, Duration::from_nanos(period)).unwrap();
        quota.with_burst(burst).unwrap_or(quota)
    });
    let twelfths = prop_oneof![4 => Just(0), 4 => 1..=12_u64, 1 => 13..=40_u64];
    let nanos = prop_oneof![5 => Just(0), 1 => 1..=2_u64];
    let cost = prop_oneof![3 => Just(1), 2 => 0..=8_u64];
    let step =
        (twelfths, nanos, cost).prop_map(|(twelfths, nanos, cost)| Step { twelfths, nanos, cost });
    spec_kit::check_random_calls(quotas, step, |quota, steps| {
        let timed = steps.iter().scan(0, |now, step| {
            *now += quota.period_nanos() * step.twelfths / 12 + step.nanos;
            Some((Time::from_nanos(*now), step.cost))
        });
        check(quota, &timed.collect::<Vec<_>>());
    });
}

/// A refused request is refused a nanosecond before its `retry_after`, and allowed at it.
pub fn retry_is_exact<A: Algorithm>(make: impl Fn(Quota) -> A) {
    for_any_traffic(|quota, requests| {
        let mut key = Key::new(&make, quota);
        for &(now, cost) in requests {
            if let Some(retry) = key.check(now, cost).retry_after {
                let early = now + retry.saturating_sub(Duration::from_nanos(1));
                expect("allowed 1ns before the retry time", key.peek(early, cost).allowed, false);
                expect("allowed at the retry time", key.peek(now + retry, cost).allowed, true);
            }
        }
    });
}

/// Between the moments at which any two admitted requests go, the total cost is at most `bound`.
/// `bound` is given the quota, the nanoseconds between the two, and the cost of the later.
pub fn stays_within<A: Algorithm>(
    make: impl Fn(Quota) -> A,
    bound: fn(Quota, u64, u64) -> Fraction,
) {
    for_any_traffic(|quota, requests| {
        let mut key = Key::new(&make, quota);
        let mut gone = Vec::new();
        for &(now, cost) in requests {
            let Decision { allowed: true, delay, .. } = key.check(now, cost) else { continue };
            gone.push((now + delay, cost));
            let mut total = 0;
            for &(since, earlier_cost) in gone.iter().rev() {
                total += earlier_cost;
                let span = (now + delay).since(since);
                let most = bound(quota, span.as_nanos() as u64, cost).to_integer();
                require(
                    i128::from(total) <= most,
                    format_args!("at most {most} in {span:?}"),
                    total,
                );
            }
        }
    });
}
