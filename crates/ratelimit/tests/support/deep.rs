//! Traffic that the model stage does not reach: quotas of any size, real dates, long silences, long
//! backlogs, and requests that are late.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use ratelimit::{Algorithm, Decision, Quota, Time};
use spec_kit::{call, clear_trace, require};

use super::model::{Admitted, Definition, Model, wrong_decision};
use super::{Key, Readable, bucket};

const SECOND: u64 = 1_000_000_000;
const YEAR: u64 = 365 * 86_400 * SECOND;
const MAX_COUNT: u64 = 1_000_000_000_000_000_000;
/// Time stops here, in the year 2220, so that two periods of 100 years still fit on the clock.
const LAST_MOMENT: u64 = 250 * YEAR;

/// How a request reaches the algorithm.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Method {
    Check,
    DecideThenCharge,
    DecideOnly,
}

/// A number that is relative to another: so many twelfths of that, plus an offset.
#[derive(Debug, Clone, Copy)]
struct Relative {
    twelfths: u64,
    offset: i64,
}

impl Relative {
    fn to(self, base: u64) -> u64 {
        let scaled = u128::from(base) * u128::from(self.twelfths) / 12;
        u64::try_from(scaled).unwrap_or(u64::MAX).saturating_add_signed(self.offset)
    }
}

#[derive(Debug, Clone, Copy)]
struct Step {
    /// The time since the latest request, relative to the period.
    pause: Relative,
    /// Whether the request is stamped that long before the latest one, and not after it.
    is_late: bool,
    /// Relative to the limit.
    cost: Relative,
    method: Method,
}

fn any_step(late: impl Strategy<Value = bool>) -> impl Strategy<Value = Step> {
    let relative = |(twelfths, offset)| Relative { twelfths, offset };
    // A silence of 2^8, 2^16 or 2^32 periods finds a window number that has been cut short.
    let silence =
        select(vec![1_u64 << 8, 1_000, 1 << 16, 1 << 32]).prop_map(|periods| periods * 12);
    let twelfths = prop_oneof![12 => Just(0), 14 => 1..=12_u64, 3 => 13..=40_u64, 1 => silence];
    let pause = (twelfths, select(vec![0, 0, 0, 0, -1, 1, 999])).prop_map(relative);
    let share = prop_oneof![4 => Just(0), 4 => 1..=6_u64, 1 => 7..=12_u64];
    let cost = (share, select(vec![0, 0, 1, 1, 1, 2])).prop_map(relative);
    let method =
        select(vec![Method::Check, Method::Check, Method::DecideThenCharge, Method::DecideOnly]);
    (pause, late, cost, method).prop_map(|(pause, is_late, cost, method)| Step {
        pause,
        is_late,
        cost,
        method,
    })
}

fn any_quota(counts: &[u64], periods: &[u64]) -> impl Strategy<Value = Quota> + use<> {
    let count = || select(counts.to_vec());
    (count(), select(periods.to_vec()), prop::option::of(count())).prop_map(
        |(count, period, burst)| {
            let quota = Quota::new(count, Duration::from_nanos(period)).unwrap();
            quota.with_burst(burst.unwrap_or(count)).unwrap()
        },
    )
}

/// A key beside its model.
struct Comparison<A: Algorithm> {
    key: Key<A>,
    period: u64,
    /// The models that fit the key's decisions so far. There can be several, since a late request may
    /// be counted at more than one time.
    models: Vec<Model>,
    /// When the limiter began, and the time of each request since that could be charged, in order.
    times: Vec<u64>,
}

impl<A: Algorithm> Comparison<A> {
    fn new(make: fn(Quota) -> A, definition: Definition, quota: Quota, began: u64) -> Self {
        Self {
            key: Key::starting_at(Time::from_nanos(began), make, quota),
            period: quota.period_nanos(),
            models: vec![Model::new(definition, quota)],
            times: vec![began],
        }
    }

    fn latest(&self) -> u64 {
        self.times[self.times.len() - 1]
    }

    fn take(&mut self, step: Step) {
        let pause = step.pause.to(self.period);
        let cost = step.cost.to(self.models[0].limit());
        let earlier = self.latest().saturating_sub(pause).max(self.times[0]);
        if step.is_late && earlier < self.latest() {
            self.request_late(earlier, cost, step.method);
        } else {
            self.request(self.latest().saturating_add(pause).min(LAST_MOMENT), cost, step.method);
        }
    }

    fn send(&mut self, now: u64, cost: u64, method: Method) -> Decision {
        let now = Time::from_nanos(now);
        match method {
            Method::Check => self.key.check(now, cost),
            Method::DecideThenCharge => self.key.decide_then_charge(now, cost),
            Method::DecideOnly => self.key.peek(now, cost),
        }
    }

    /// Sends a request that is in order, and requires an exact decision.
    fn request(&mut self, now: u64, cost: u64, method: Method) {
        let got = self.send(now, cost, method);
        let expected = self.models[0].decide(now.into(), cost, &got);
        if got != expected || self.models.len() > 1 {
            self.models.retain(|model| model.decide(now.into(), cost, &got) == got);
        }
        if self.models.is_empty() {
            wrong_decision(expected, got);
        }
        if method != Method::DecideOnly {
            self.times.push(now);
            let charged = Admitted { at: now.into(), cost: if got.allowed { cost } else { 0 } };
            self.models.iter_mut().for_each(|model| model.charge(charged));
        } else if cost == 0 {
            let Key { algorithm, state } = &self.key;
            call("has_recovered", || algorithm.has_recovered(state, Time::from_nanos(now)))
                .is(got.reset_after.is_zero());
        }
    }

    /// Sends a request that is stamped before the latest one. It may be treated more strictly than
    /// one that came on time, but never more generously.
    fn request_late(&mut self, stamp: u64, cost: u64, method: Method) {
        let got = self.send(stamp, cost, method);
        let in_words = format!("{:?}", Readable(got.clone()));
        let latest = self.latest();
        let left =
            self.models.iter().map(|model| model.remaining(latest.into())).max().unwrap_or(0);
        let taken = if got.allowed { cost } else { 0 };
        let expected =
            format_args!("no more than the {left} that are left at {:?}", Time::from_nanos(latest));
        require(got.remaining.saturating_add(taken) <= left, expected, &in_words);

        let limit = self.models[0].limit();
        let expected = format_args!("\"can never fit\" for a cost above {limit}, and for no other");
        require(got.can_never_fit() == (cost > limit), expected, &in_words);
        if taken > 0 && method != Method::DecideOnly {
            self.charge_late(stamp, cost);
        }
    }

    /// Replaces each model by one for each time at which it could count a late request: the request's
    /// own, or that of any later one.
    fn charge_late(&mut self, stamp: u64, cost: u64) {
        let latest = self.latest().into();
        let later = self.times.iter().rev().copied().take_while(|time| *time > stamp);
        let mut models = Vec::new();
        for at in later.chain([stamp]) {
            let request = Admitted { at: at.into(), cost };
            for mut model in
                self.models.iter().filter(|model| model.may_count(request, latest)).cloned()
            {
                model.charge(request);
                if !models.contains(&model) {
                    models.push(model);
                }
            }
        }
        self.models = models;
        self.times.insert(self.times.partition_point(|time| *time <= stamp), stamp);
    }
}

fn compare_on<A: Algorithm>(
    make: fn(Quota) -> A,
    definition: Definition,
    quota: impl Strategy<Value = Quota>,
    step: impl Strategy<Value = Step>,
) {
    let began = select(vec![0, 0, 7, 1_800_000_000 * SECOND, 57 * YEAR + 123_456_789]);
    spec_kit::check_random_calls((quota, began), step, |(quota, began), steps| {
        let mut comparison = Comparison::new(make, definition, quota, began);
        steps.iter().for_each(|step| comparison.take(*step));
    });
}

/// Decisions are exact over the whole range of quotas, on any date, and after any silence.
pub fn exact_at_any_size<A: Algorithm>(make: fn(Quota) -> A, definition: Definition) {
    let counts = [1, 3, 12, 100, 1_000_003, (1 << 32) + 1, (1 << 53) + 1, MAX_COUNT];
    let periods =
        [1, 7, 1_000, SECOND, SECOND * 3 / 2, 60 * SECOND, 86_400 * SECOND, YEAR + 1, 100 * YEAR];
    compare_on(make, definition, any_quota(&counts, &periods), any_step(Just(false)));
}

/// A late request gains nothing, and the decisions after it are exact again.
pub fn late_requests_gain_nothing<A: Algorithm>(make: fn(Quota) -> A, definition: Definition) {
    let quota = any_quota(&[1, 2, 3, 6, 12], &[12 * SECOND, 24]);
    compare_on(make, definition, quota, any_step(prop::bool::weighted(0.3)));
}

/// Decisions stay exact through a long run in which the key never has its whole quota back.
pub fn exact_under_lasting_load<A: Algorithm>(make: fn(Quota) -> A, definition: Definition) {
    clear_trace();
    // Over its life this key uses more quota than a `u64` can count.
    let quota = Quota::new(MAX_COUNT, Duration::from_secs(1)).unwrap();
    let mut comparison = Comparison::new(make, definition, quota, 0);
    (0..200).for_each(|step| comparison.request(step * SECOND / 4, MAX_COUNT / 3, Method::Check));

    clear_trace();
    let mut comparison = Comparison::new(make, definition, bucket("300/s", 300), 0);
    for step in 0..1_500 {
        let cost = if step % 97 == 96 { 150 } else { 1 };
        comparison.request(step * 1_700_003, cost, Method::Check);
    }
}
