//! A keyed limiter on a manual clock, wrapped so that each call is added to the trace.

use ratelimit::{Algorithm, Clock, Decision, Keyed, ManualClock, Time, TokenBucket};
use spec_kit::{Answer, act, call, note};

use crate::support::{Readable, at, letters, quota};

pub struct Limiter<A: Algorithm = TokenBucket> {
    pub keyed: Keyed<u32, A>,
    pub clock: ManualClock,
}

impl Limiter {
    pub fn new(text: &str) -> Self {
        note(format_args!("a token bucket of {text} for each key"));
        Self::of(TokenBucket::new(quota(text)))
    }
}

impl<A: Algorithm + Clone> Limiter<A> {
    pub fn of(algorithm: A) -> Self {
        let clock = ManualClock::new();
        Self { keyed: Keyed::with_clock(algorithm, Clock::from(&clock)), clock }
    }

    pub fn set_clock(&self, seconds: f64) {
        act(format!("the clock is set to {:?}", at(seconds)), || self.clock.set(at(seconds)));
    }

    pub fn check(&self, key: u32) -> Decision {
        call(format!("check({key})"), || Readable(self.keyed.check(&key))).0.0
    }

    pub fn checks(&self, key: u32, count: usize) -> Answer<String> {
        call(format!("{count} x check({key})"), || letters(count, || self.keyed.check(&key)))
    }

    /// Checks each of `keys`, moving the clock on by `millis` before each.
    pub fn traffic(&self, keys: impl Iterator<Item = u32>, millis: u64) {
        for key in keys {
            self.clock.set(Time::from_nanos(self.clock.now().nanos() + millis * 1_000_000));
            _ = self.keyed.check(&key);
        }
    }
}
