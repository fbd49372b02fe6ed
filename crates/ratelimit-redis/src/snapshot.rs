//! A key's state as the script found it.
//!
//! The script only says yes or no, and charges. What is left and how long to wait are worked out
//! here, by the algorithm itself. So they are written once, and cost the server nothing.

use std::time::Duration;

use ratelimit::{Algorithm, AnyAlgorithm, Decision, Quota, Time};

use crate::limit::{Limit, algorithm};
use crate::wire::{Reply, Scheme};

type State = <AnyAlgorithm as Algorithm>::State;

#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    state: State,
    server_now: Time,
    /// Later than the server's time only if that has stepped back.
    at: Time,
}

fn time(micros: u64) -> Time {
    Time::from_nanos(micros.saturating_mul(1_000))
}

impl Snapshot {
    /// Makes a state that answers this `cost` as the stored one does, by charging a new one.
    pub(crate) fn new(limit: &Limit, reply: &Reply, cost: u64) -> Self {
        let [server_now, at, figures @ ..] = reply.numbers();
        let mut state = limit.algorithm.start(Time::ZERO);
        let mut charge = |at, cost| limit.algorithm.charge(&mut state, time(at), cost);
        match (limit.scheme, figures) {
            (Scheme::FixedWindow, [used, ..]) => charge(at, used),
            (Scheme::SlidingCounter, [current, previous, _]) => {
                charge(at.saturating_sub(limit.quota.period_nanos() / 1_000), previous);
                charge(at, current);
            }
            (Scheme::SlidingLog, [used, newest, must_go]) => {
                let room = limit.quota.count().checked_sub(cost);
                let in_the_way = room.map_or(0, |room| used.saturating_sub(room));
                charge(must_go, in_the_way);
                charge(newest, used - in_the_way);
            }
            (Scheme::TokenBucket | Scheme::LeakyBucket, [whole, part, _]) => {
                by_the_tick(limit).charge(&mut state, time(whole), part * 1_000);
            }
        }
        Self { state, server_now: time(server_now), at: time(at) }
    }

    /// The answer to `cost`, this long after the script ran, if no other request has come since.
    pub(crate) fn decide(&self, limit: &Limit, cost: u64, later: Duration) -> Decision {
        let now = self.server_now + later;
        let mut decision = limit.algorithm.decide(&self.state, now.max(self.at), cost);
        decision.retry_after = decision.retry_after.map(|wait| wait + self.at.since(now));
        decision
    }
}

/// The same bucket, but with a token that is one tick: 1 / count of a nanosecond.
fn by_the_tick(limit: &Limit) -> AnyAlgorithm {
    let quota = Quota::new(limit.quota.count(), Duration::from_nanos(1));
    algorithm(limit.kind, quota.expect("the count is that of a valid quota"))
}
