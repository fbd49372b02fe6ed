//! A local copy of a key's state, as the script found it before charging.
//!
//! The script only says whether a request fits, and charges it. The remaining quota and the retry
//! time are worked out here, by running the Rust algorithm on the copy. That logic is therefore
//! written once, and costs the Redis server nothing.

use std::time::Duration;

use ratelimit::{Algorithm, AnyAlgorithm, Decision, Quota, Time};

use crate::limit::{Limit, algorithm};
use crate::script::ScriptKind;
use crate::wire::Reply;

type State = <AnyAlgorithm as Algorithm>::State;

/// A key's state at the moment when the script ran.
#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    state: State,
    server_now: Time,
    /// The time that the script decided at. It is `server_now`, unless the server's clock has stepped
    /// back behind the key's last charge.
    decided_at: Time,
}

fn time(micros: u64) -> Time {
    Time::from_nanos(micros.saturating_mul(1_000))
}

impl Snapshot {
    /// Rebuilds the state from the script's reply, by replaying charges on a fresh state. The result
    /// gives the same decision for `cost` as the stored state does.
    pub(crate) fn new(limit: &Limit, reply: &Reply, cost: u64) -> Self {
        let [server_now, at, state_numbers @ ..] = reply.numbers();
        let mut state = limit.algorithm.start(Time::ZERO);
        let mut charge = |at, cost| limit.algorithm.charge(&mut state, time(at), cost);
        match (limit.script_kind, state_numbers) {
            (ScriptKind::FixedWindow, [used, ..]) => charge(at, used),
            (ScriptKind::SlidingCounter, [current, previous, _]) => {
                charge(at.saturating_sub(limit.quota.period_nanos() / 1_000), previous);
                charge(at, current);
            }
            (ScriptKind::SlidingLog, [used, newest, blocking_at]) => {
                // Two entries stand for the whole log: the cost that must leave the window before
                // this request fits, and all the rest.
                let room = limit.quota.count().checked_sub(cost);
                let excess = room.map_or(0, |room| used.saturating_sub(room));
                charge(blocking_at, excess);
                charge(newest, used - excess);
            }
            (ScriptKind::TokenBucket | ScriptKind::LeakyBucket, [whole, part, _]) => {
                // The bucket is full again at `whole` microseconds plus `part * 1_000` ticks.
                one_token_per_tick(limit).charge(&mut state, time(whole), part * 1_000);
            }
        }
        Self { state, server_now: time(server_now), decided_at: time(at) }
    }

    /// The decision for `cost` at `elapsed` after the script ran, if nothing else was charged since.
    pub(crate) fn decide(&self, limit: &Limit, cost: u64, elapsed: Duration) -> Decision {
        let now = self.server_now + elapsed;
        let mut decision = limit.algorithm.decide(&self.state, now.max(self.decided_at), cost);
        decision.retry_after = decision.retry_after.map(|wait| wait + self.decided_at.since(now));
        decision
    }
}

/// The limit's bucket at a rate of one token per tick, where a tick is 1/count of a nanosecond. Its
/// state has the same units as the limit's own, so charging it `n` tokens sets the time when the
/// bucket is full to exactly `n` ticks later.
fn one_token_per_tick(limit: &Limit) -> AnyAlgorithm {
    let quota = Quota::new(limit.quota.count(), Duration::from_nanos(1));
    algorithm(limit.kind, quota.expect("the count is that of a valid quota"))
}
