//! Each algorithm as its definition states it, worked out afresh from the history of admitted requests.
//!
//! Amounts of quota are kept exact by counting in units of `1 / period_nanos` of a request.

use std::time::Duration;

use ratelimit::{Algorithm, Decision, Quota};
use spec_kit::fail;

use super::properties::for_any_traffic;
use super::{Key, Readable};

/// An admitted request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Admitted {
    /// In nanoseconds.
    pub at: i128,
    pub cost: u64,
}

/// The definition of an algorithm.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Definition {
    TokenBucket,
    LeakyBucket,
    FixedWindow,
    SlidingCounter,
    SlidingLog,
}

/// One key under a definition.
#[derive(Clone, PartialEq)]
pub struct Model {
    definition: Definition,
    quota: Quota,
    /// The requests since the key last had its whole quota, in order of time.
    history: Vec<Admitted>,
}

impl Model {
    pub fn new(definition: Definition, quota: Quota) -> Self {
        Self { definition, quota, history: Vec::new() }
    }

    /// The most that can go at once.
    pub fn limit(&self) -> u64 {
        match self.definition {
            Definition::TokenBucket | Definition::LeakyBucket => self.quota.burst(),
            _ => self.quota.count(),
        }
    }

    /// Adds a request to the history.
    pub fn charge(&mut self, request: Admitted) {
        if request.cost == 0 {
            return;
        }
        if self.is_in_order(request) && self.is_recovered(request.at) {
            self.history.clear();
        }
        let place = self.history.partition_point(|earlier| earlier.at <= request.at);
        self.history.insert(place, request);
    }

    /// Whether a late request may be counted at the time in `request`. It must fit at that time, and
    /// only a sliding log can put it before another request, as long as it is still in the window.
    pub fn may_count(&self, request: Admitted, latest: i128) -> bool {
        let is_in_window = latest - request.at < self.quota.period_nanos().into();
        let has_place =
            self.is_in_order(request) || self.definition == Definition::SlidingLog && is_in_window;
        has_place && self.remaining(request.at) >= request.cost
    }

    fn is_in_order(&self, request: Admitted) -> bool {
        self.history.last().is_none_or(|last| last.at <= request.at)
    }

    /// The right decision on a request at `now`, which must not be before any in the history.
    /// `guess` is only used to save a search for each time that it has right.
    pub fn decide(&self, now: i128, cost: u64, guess: &Decision) -> Decision {
        let limit = self.limit();
        if self.available(now) >= self.units(cost) || cost == 0 {
            let queues = self.definition == Definition::LeakyBucket;
            let delay = if queues { self.wait_for(limit, now, guess.delay) } else { 0 };
            let mut after = self.clone();
            after.history.push(Admitted { at: now, cost });
            let reset = after.wait_for(limit, now, guess.reset_after);
            return Decision::allow(limit, after.remaining(now), reset).after(delay);
        }
        let reset = self.wait_for(limit, now, guess.reset_after);
        if cost > limit {
            return Decision::never(limit, self.remaining(now), reset);
        }
        let retry = self.wait_for(cost, now, guess.retry_after.unwrap_or_default());
        Decision::refuse(limit, self.remaining(now), reset, retry)
    }

    /// How many whole requests fit at `now`.
    pub fn remaining(&self, now: i128) -> u64 {
        (self.available(now).max(0) / self.units(1)) as u64
    }

    fn is_recovered(&self, now: i128) -> bool {
        self.remaining(now) == self.limit()
    }

    fn units(&self, requests: u64) -> i128 {
        i128::from(requests) * i128::from(self.quota.period_nanos())
    }

    /// The units that could be spent at `now`.
    fn available(&self, now: i128) -> i128 {
        let period = i128::from(self.quota.period_nanos());
        let full = self.units(self.limit());
        let in_window = |window| self.cost_where(|at| at / period == window);
        match self.definition {
            Definition::TokenBucket | Definition::LeakyBucket => self.bucket_level(now),
            Definition::FixedWindow => full - in_window(now / period) * period,
            Definition::SlidingCounter => {
                let overlap = period - now % period;
                full - in_window(now / period) * period - in_window(now / period - 1) * overlap
            }
            Definition::SlidingLog => full - self.cost_where(|at| now - at < period) * period,
        }
    }

    /// The total cost of the requests whose time is `counted`.
    fn cost_where(&self, counted: impl Fn(i128) -> bool) -> i128 {
        let requests = self.history.iter().filter(|request| counted(request.at));
        requests.map(|request| i128::from(request.cost)).sum()
    }

    /// Steps a bucket through the history. It gains `count` units in each nanosecond.
    fn bucket_level(&self, now: i128) -> i128 {
        let full = self.units(self.limit());
        let mut level = full;
        let mut last = 0;
        for request in self.history.iter().chain([&Admitted { at: now, cost: 0 }]) {
            let earned = (request.at - last) * i128::from(self.quota.count());
            level = full.min(level + earned) - self.units(request.cost);
            last = request.at;
        }
        level
    }

    /// The fewest nanoseconds after `now` at which `cost` fits, found by bisection.
    fn wait_for(&self, cost: u64, now: i128, guess: Duration) -> u128 {
        let fits = |wait: u64| self.available(now + i128::from(wait)) >= self.units(cost);
        let guess = guess.as_nanos() as u64;
        if fits(guess) && (guess == 0 || !fits(guess - 1)) {
            return guess.into();
        }
        let mut low = 0;
        let mut high = u64::MAX;
        while low < high {
            let middle = low.midpoint(high);
            if fits(middle) { high = middle } else { low = middle + 1 }
        }
        low.into()
    }
}

/// Fails the spec with both decisions in words.
pub fn wrong_decision(expected: Decision, got: Decision) -> ! {
    fail(format_args!("{:?}", Readable(expected)), format_args!("{:?}", Readable(got)))
}

/// On random traffic, every figure of every decision is the one that follows from the definition.
pub fn agrees_with<A: Algorithm>(make: fn(Quota) -> A, definition: Definition) {
    for_any_traffic(|quota, requests| {
        let mut key = Key::new(make, quota);
        let mut model = Model::new(definition, quota);
        for &(now, cost) in requests {
            let got = key.check(now, cost);
            let at = now.nanos().into();
            let expected = model.decide(at, cost, &got);
            if got != expected {
                wrong_decision(expected, got);
            }
            if got.allowed {
                model.charge(Admitted { at, cost });
            }
        }
    });
}
