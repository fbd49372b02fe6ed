//! What the specs of all the algorithms share.

#![allow(dead_code, reason = "each test program uses its own part of this")]

pub mod costs;
pub mod deep;
pub mod edges;
pub mod model;
pub mod properties;

use std::fmt;
use std::time::Duration;

use ratelimit::{Algorithm, Decision, Quota, Time};
use spec_kit::{Answer, act, call, note};

pub fn quota(text: &str) -> Quota {
    text.parse().unwrap()
}

pub fn bucket(text: &str, burst: u64) -> Quota {
    quota(text).with_burst(burst).unwrap()
}

/// A moment, to the nearest nanosecond.
pub fn at(seconds: f64) -> Time {
    Time::ZERO + secs(seconds)
}

pub fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

/// `Y` for each request that is allowed, and `n` for each that is refused.
pub fn letters(count: usize, mut request: impl FnMut() -> Decision) -> String {
    (0..count).map(|_| if request().allowed { 'Y' } else { 'n' }).collect()
}

/// A decision that prints as words, for the trace.
#[derive(PartialEq)]
pub struct Readable(pub Decision);

impl fmt::Debug for Readable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Decision { allowed, limit, remaining, retry_after, reset_after, delay, .. } = self.0;
        match (allowed, retry_after) {
            (true, _) if delay.is_zero() => write!(out, "allowed")?,
            (true, _) => write!(out, "allowed, go in {delay:?}")?,
            (false, Some(retry)) => write!(out, "refused, retry after {retry:?}")?,
            (false, None) => write!(out, "can never fit")?,
        }
        write!(out, "; {remaining} of {limit} left; reset after {reset_after:?}")
    }
}

/// One key's state under an algorithm, wrapped so that each request is added to the trace.
pub struct Key<A: Algorithm> {
    pub algorithm: A,
    pub state: A::State,
}

impl<A: Algorithm> Key<A> {
    pub fn new(make: impl FnOnce(Quota) -> A, quota: Quota) -> Self {
        Self::starting_at(Time::ZERO, make, quota)
    }

    /// A new key in a limiter that was created at `began`.
    pub fn starting_at(began: Time, make: impl FnOnce(Quota) -> A, quota: Quota) -> Self {
        let name = std::any::type_name::<A>().rsplit("::").next().unwrap();
        let burst = quota.burst();
        let burst = if burst == quota.count() { String::new() } else { format!(", burst {burst}") };
        note(format_args!("a {name} of {quota}{burst}"));
        if began != Time::ZERO {
            note(format_args!("start({began:?})"));
        }
        let algorithm = make(quota);
        Self { state: algorithm.start(began), algorithm }
    }

    pub fn check(&mut self, now: Time, cost: u64) -> Decision {
        let check = || Readable(self.algorithm.check(&mut self.state, now, cost));
        call(format!("at {now:?}, cost {cost}"), check).0.0
    }

    /// Like `check`, but calls `decide` and `charge` separately, as a stack of limits does.
    pub fn decide_then_charge(&mut self, now: Time, cost: u64) -> Decision {
        let decision = self.peek(now, cost);
        if decision.allowed {
            act("charge", || self.algorithm.charge(&mut self.state, now, cost));
        }
        decision
    }

    pub fn peek(&self, now: Time, cost: u64) -> Decision {
        let decide = || Readable(self.algorithm.decide(&self.state, now, cost));
        call(format!("at {now:?}, decide only, cost {cost}"), decide).0.0
    }

    /// `count` requests of cost 1 at one instant.
    pub fn requests(&mut self, now: Time, count: usize) -> Answer<String> {
        let all = || letters(count, || self.algorithm.check(&mut self.state, now, 1));
        call(format!("at {now:?}, {count} x cost 1"), all)
    }

    /// How many of a client's requests are allowed, if at each of `times` it sends until refused.
    pub fn greedy(&mut self, times: impl Iterator<Item = Time>) -> usize {
        let mut allowed = |now| self.algorithm.check(&mut self.state, now, 1).allowed;
        times.map(|now| (0..100_000).take_while(|_| allowed(now)).count()).sum()
    }
}
