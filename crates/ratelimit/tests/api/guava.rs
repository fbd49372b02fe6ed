//! `SmoothBurst` and `WarmUp`, compared with Guava's `SmoothBursty` and `SmoothWarmingUp`.

use std::time::Duration;

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use ratelimit::{Algorithm, Quota, SmoothBurst, Time, WarmUp};
use spec_kit::{expect, require};

use crate::support::properties::{for_any_traffic, refill, stays_within, whole};
use crate::support::{Key, quota, secs};

/// The delays of one caller, who makes a request of each cost and waits for its delay before the next.
fn waits<A: Algorithm>(key: &mut Key<A>, now: &mut Time, costs: &[u64]) -> Vec<Duration> {
    let wait = |cost: &u64| {
        let delay = key.check(*now, *cost).delay;
        *now = *now + delay;
        delay
    };
    costs.iter().map(wait).collect()
}

fn warm_up(warm_up: Duration, factor: u32) -> impl Fn(Quota) -> WarmUp {
    move |quota| WarmUp::new(quota, warm_up).unwrap().with_cold_factor(factor).unwrap()
}

#[test]
fn in_a_smooth_burst_the_next_caller_pays() {
    let mut key = Key::new(SmoothBurst::new, quota("1/s"));
    let waits = waits(&mut key, &mut Time::default(), &[1, 1, 2, 4, 8, 1]);
    assert_eq!(waits, [0.0, 1.0, 1.0, 2.0, 4.0, 8.0].map(secs));
}

#[test]
fn a_warm_up_speeds_up_and_cools_down_again() {
    let mut key = Key::new(warm_up(secs(4.0), 3), quota("2/s"));
    let mut now = Time::ZERO;
    let expected = [0.0, 1.375, 1.125, 0.875, 0.625, 0.5, 0.5].map(secs);
    assert_eq!(waits(&mut key, &mut now, &[1; 7]), expected);
    now = now + secs(4.5);
    assert_eq!(waits(&mut key, &mut now, &[1; 7]), expected);
}

#[test]
fn a_warm_up_takes_any_cold_factor() {
    let mut key = Key::new(warm_up(secs(4.0), 10), quota("5/s"));
    let expected = [0.0, 1.7525, 1.2575, 0.7625, 0.300_227_272, 0.2].map(secs);
    assert_eq!(waits(&mut key, &mut Time::default(), &[1; 6]), expected);
}

#[test]
fn a_cost_that_outlasts_the_clock_can_never_fit() {
    fn check<A: Algorithm>(make: impl Fn(Quota) -> A) {
        for text in ["1/year", "1000000000000000000/100years", "3000000001/s"] {
            let mut key = Key::new(&make, quota(text));
            let late = Time::from_secs(18_000_000_000);
            assert!(key.check(late, u64::MAX).can_never_fit(), "{text}");
            assert_eq!(key.check(late, 1).delay, Duration::ZERO);
        }
    }
    check(SmoothBurst::new);
    check(warm_up(Duration::from_hours(365 * 24), 100));
}

#[test]
fn both_stay_within_their_rate() {
    stays_within(SmoothBurst::new, |quota, span, last| {
        whole(quota.burst() + last) + refill(quota, span + 1)
    });
    stays_within(warm_up(secs(5.0), 3), |quota, span, last| whole(last) + refill(quota, span + 1));
}

fn big(number: u64) -> BigRational {
    BigRational::from_integer(number.into())
}

/// A model of Guava's `SmoothRateLimiter`. Times are nanoseconds, as exact fractions.
struct Guava {
    interval: BigRational,
    most_stored: BigRational,
    /// The idle time that stores one permit.
    cool_down: BigRational,
    stored: BigRational,
    next_free: BigRational,
}

impl Guava {
    /// Reserves `cost` permits, and returns the wait. `price(n)` is the time that it takes to use
    /// `n` stored permits.
    fn reserve(
        &mut self,
        now: u64,
        cost: u64,
        price: impl Fn(&BigRational) -> BigRational,
    ) -> BigRational {
        if big(now) > self.next_free {
            let stored = &self.stored + (big(now) - &self.next_free) / &self.cool_down;
            self.stored = stored.min(self.most_stored.clone());
            self.next_free = big(now);
        }
        let wait = &self.next_free - big(now);
        let spent = big(cost).min(self.stored.clone());
        let left = &self.stored - &spent;
        self.next_free += price(&self.stored) - price(&left) + (big(cost) - spent) * &self.interval;
        self.stored = left;
        wait
    }
}

#[test]
fn smooth_burst_agrees_with_the_model() {
    for_any_traffic(|quota, requests| {
        let interval = big(quota.period_nanos()) / big(quota.count());
        let cool_down = interval.clone();
        let most_stored = big(quota.burst());
        let mut model =
            Guava { interval, most_stored, cool_down, stored: big(0), next_free: big(0) };
        let mut key = Key::new(SmoothBurst::new, quota);
        for &(now, cost) in requests {
            let wait = model.reserve(now.nanos(), cost, |_| big(0));
            let got = key.check(now, cost);
            expect("delay in ns", Some(got.delay.as_nanos()), wait.ceil().to_u128());
            expect("remaining", Some(got.remaining), model.stored.floor().to_u64());
        }
    });
}

/// `WarmUp` rounds the extra time of cold permits to nanoseconds, so this test needs a tolerance.
#[test]
fn warm_up_agrees_with_the_model_to_20_nanoseconds() {
    for_any_traffic(|quota, requests| {
        let period = quota.period_nanos() * quota.burst();
        let factor = 1 + quota.burst() as u32;
        let steady = big(quota.period_nanos()) / big(quota.count());
        let cold = &steady * big(factor.into());
        let threshold = big(period) / (big(2) * &steady);
        let most = &threshold + big(2 * period) / (&steady + &cold);
        let slope = (&cold - &steady) / (&most - &threshold);
        let price = |stored: &BigRational| {
            let above = (stored - &threshold).max(big(0));
            stored * &steady + &above * &above * &slope / big(2)
        };
        let mut model = Guava {
            interval: steady.clone(),
            most_stored: most.clone(),
            cool_down: big(period) / &most,
            stored: most.clone(),
            next_free: big(0),
        };
        let mut key = Key::new(warm_up(Duration::from_nanos(period), factor), quota);
        // Each squaring doubles the digits, so exact fractions can follow only a short history.
        for &(now, cost) in requests.iter().take(8) {
            let wait = model.reserve(now.nanos(), cost, price);
            let got = key.check(now, cost).delay;
            let error = (&wait - big(got.as_nanos() as u64)).abs();
            require(error <= big(20), format_args!("{}ns", wait.round()), format_args!("{got:?}"));
        }
    });
}
