//! Programs for several threads and a clock that moves, against a bucket for each key.
//!
//! Quotas are per day, and the model's clock moves in quarters of a day. Traffic that is only there to
//! cause sweeps also moves the real clock by seconds, which is too little to change an answer.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use proptest::prelude::*;
use ratelimit::{Clock, Keyed, ManualClock, TokenBucket};
use spec_kit::{Colliding, Model, Program, Programs, Recorder, Subject, act, call, note};

use crate::support::quota;

const KEYS: usize = 3;
/// The key of the traffic that causes sweeps.
const SPARE_KEY: Colliding = Colliding(10);
/// How many calls on that key one `Call::Traffic` makes.
const TRAFFIC: usize = 4;
/// The most calls that are made to get a key swept.
const MAX_CALLS_TO_SWEEP: usize = 2_000;

#[derive(Debug, Clone, Copy)]
enum Call {
    Check(usize),
    /// So many quarters of a day pass.
    Advance(u64),
    Traffic,
}

#[derive(Clone)]
enum Event {
    Check { key: usize, allowed: bool, remaining: u64 },
    Advance(u64),
}

#[derive(Clone, PartialEq)]
struct Buckets {
    per_day: u64,
    /// Each key's level, in quarters of a token.
    levels: [u64; KEYS],
}

impl Buckets {
    fn full(per_day: u64) -> Self {
        Self { per_day, levels: [4 * per_day; KEYS] }
    }

    fn advance(&mut self, quarters: u64) {
        self.levels =
            self.levels.map(|level| (level + quarters * self.per_day).min(4 * self.per_day));
    }

    /// Returns whether the request is allowed, and the whole tokens that remain.
    fn check(&mut self, key: usize) -> (bool, u64) {
        let allowed = self.levels[key] >= 4;
        self.levels[key] -= if allowed { 4 } else { 0 };
        (allowed, self.levels[key] / 4)
    }
}

fn in_words(allowed: bool, remaining: u64) -> String {
    format!("{}; {remaining} left", if allowed { "allowed" } else { "refused" })
}

impl Model for Buckets {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        match *event {
            Event::Advance(quarters) => self.advance(quarters),
            Event::Check { key, allowed, remaining } => {
                let expected = self.check(key);
                if expected != (allowed, remaining) {
                    return Err(in_words(expected.0, expected.1));
                }
            }
        }
        Ok(())
    }
}

/// How a program's limiter starts.
#[derive(Debug, Clone, Copy)]
enum Setup {
    New {
        per_day: u64,
    },
    /// Under 1/day, key 0 made a request so many quarters of a day ago, and a sweep is about to reach it.
    BeforeSweep {
        quarters: u64,
    },
    /// The same, but key 0 has made no request.
    BeforeSweepOfNewKey,
}

struct Limiter {
    /// A key is an `Arc`, so that its count of references shows whether the limiter still has it.
    keyed: Keyed<Arc<Colliding>, TokenBucket>,
    clock: ManualClock,
}

impl Limiter {
    fn per_day(count: u64) -> Self {
        let clock = ManualClock::new();
        let bucket = TokenBucket::new(quota(&format!("{count}/day")));
        Self { keyed: Keyed::with_clock(bucket, Clock::from(&clock)), clock }
    }

    fn advance(&self, quarters: u64) {
        self.clock.advance(Duration::from_hours(6 * quarters));
    }

    fn traffic(&self, calls: usize) {
        for _ in 0..calls {
            self.clock.advance(Duration::from_secs(1));
            _ = self.keyed.check(&Arc::new(SPARE_KEY));
        }
    }

    /// A limiter of 1/day that has had `earlier_calls` on another key, and then one on `key`.
    fn with_one_request(earlier_calls: usize, key: &Arc<Colliding>) -> Self {
        let limiter = Self::per_day(1);
        limiter.traffic(earlier_calls);
        _ = limiter.keyed.check(key);
        limiter
    }

    /// How many calls on another key it then takes to get key 0 swept, once it has recovered.
    fn calls_to_sweep(earlier_calls: usize) -> Option<usize> {
        let key = Arc::new(Colliding(0));
        let limiter = Self::with_one_request(earlier_calls, &key);
        limiter.advance(4);
        (1..=MAX_CALLS_TO_SWEEP).find(|_| {
            limiter.traffic(1);
            Arc::strong_count(&key) == 1
        })
    }

    /// The calls to make before key 0's request and after it, so that the sweep is two or three calls
    /// short of that key. Earlier calls move a sweep on that would otherwise get there at once.
    fn approach_to_sweep() -> (usize, usize) {
        static APPROACH: OnceLock<(usize, usize)> = OnceLock::new();
        let approach = |earlier| match Self::calls_to_sweep(earlier) {
            Some(calls) => Some((earlier, calls.checked_sub(TRAFFIC - 1)?)),
            None => Some((0, 0)),
        };
        *APPROACH.get_or_init(|| (0..TRAFFIC).find_map(approach).unwrap_or((0, 0)))
    }

    fn before_sweep_of_new_key() -> (Self, Buckets) {
        let (earlier_calls, calls) = Self::approach_to_sweep();
        note(format_args!("1/day for each key; {} calls on another key", earlier_calls + calls));
        let limiter = Self::per_day(1);
        limiter.traffic(earlier_calls + calls);
        (limiter, Buckets::full(1))
    }

    fn before_sweep(quarters: u64) -> (Self, Buckets) {
        let (earlier_calls, calls) = Self::approach_to_sweep();
        let hours = 6 * quarters;
        note(format_args!(
            "1/day for each key; check(0), then {hours} h and {calls} calls on another key"
        ));
        let limiter = Self::with_one_request(earlier_calls, &Arc::new(Colliding(0)));
        limiter.advance(quarters);
        limiter.traffic(calls);
        let mut model = Buckets::full(1);
        model.check(0);
        model.advance(quarters);
        (limiter, model)
    }
}

impl Subject for Limiter {
    type Setup = Setup;
    type Call = Call;
    type Model = Buckets;

    fn new(setup: &Setup) -> (Self, Buckets) {
        match *setup {
            Setup::BeforeSweep { quarters } => Self::before_sweep(quarters),
            Setup::BeforeSweepOfNewKey => Self::before_sweep_of_new_key(),
            Setup::New { per_day } => {
                note(format_args!("a token bucket of {per_day}/day for each key"));
                (Self::per_day(per_day), Buckets::full(per_day))
            }
        }
    }

    fn perform(&self, kind: &Call, recorder: &mut Recorder<Event>) {
        match *kind {
            Call::Advance(quarters) => {
                act(format!("{} h pass", 6 * quarters), || self.advance(quarters));
                recorder.record_now(Event::Advance(quarters));
            }
            Call::Traffic => act("a few calls on another key", || self.traffic(TRAFFIC)),
            Call::Check(key) => {
                let check = || Verdict(self.keyed.check(&Arc::new(Colliding(key))));
                let Verdict(decision) = call(format!("check({key})"), check).0;
                recorder.record(Event::Check {
                    key,
                    allowed: decision.allowed,
                    remaining: decision.remaining,
                });
            }
        }
    }
}

/// A decision that prints only the figures which the model has.
struct Verdict(ratelimit::Decision);

impl std::fmt::Debug for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&in_words(self.0.allowed, self.0.remaining))
    }
}

/// Calls that show how full key 0's bucket is, by when it next admits a request.
fn read_key_0() -> Vec<Call> {
    [Call::Check(0), Call::Advance(1)].repeat(4)
}

/// Each check takes effect at one instant, at the time that the clock shows at that instant.
#[test]
fn every_check_is_atomic() {
    let call = prop_oneof![
        4 => Just(Call::Check(0)),
        3 => (1..KEYS).prop_map(Call::Check),
        3 => (1..=4_u64).prop_map(Call::Advance),
        1 => Just(Call::Traffic),
    ];
    spec_kit::linearizable::<Limiter>(Programs {
        count: 120,
        setup: (1..=2_u64).prop_map(|per_day| Setup::New { per_day }).boxed(),
        call: call.boxed(),
        max_threads: 3,
        last_calls: [vec![Call::Check(1), Call::Check(2)], read_key_0()].concat(),
    });
}

/// A sweep changes no answer, even if it runs in the middle of a check, or a check in the middle of
/// it. So a check must not use a time that it read before a sweep removed its key, and a sweep must not
/// remove a key that was charged since it looked.
#[test]
fn a_sweep_during_a_check_changes_no_answer() {
    let recovers_meanwhile =
        (Setup::BeforeSweep { quarters: 2 }, vec![Call::Advance(2), Call::Traffic]);
    let has_recovered = (Setup::BeforeSweep { quarters: 4 }, vec![Call::Traffic]);
    let comes_and_goes =
        (Setup::BeforeSweepOfNewKey, vec![Call::Check(0), Call::Advance(4), Call::Traffic]);
    for (setup, other_thread) in [recovers_meanwhile, has_recovered, comes_and_goes] {
        let program = Program::<Limiter> {
            seed: 1,
            setup,
            before: Vec::new(),
            threads: vec![vec![Call::Check(0)], other_thread],
            after: read_key_0(),
        };
        spec_kit::linearizable_program(program, 150);
    }
}
