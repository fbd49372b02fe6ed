//! A sliding window log: a queue of the admitted requests, oldest first, with their total cost.
//!
//! A request expires when it is one period old. `charge` drops the expired entries. `decide` cannot
//! change the state, so it skips over any that have expired since the last charge.
//!
//! The version that the `ratelimit` crate ships stores a running total (a prefix sum) in each entry.
//! That turns both walks from the front of the queue into binary searches.

use std::collections::VecDeque;

use crate::{Algorithm, Decision, Quota, Time};

/// Admits `quota.count()` in any interval of the period's length, exactly.
#[derive(Debug, Clone)]
pub struct SlidingLog {
    quota: Quota,
}

/// One admitted request.
#[derive(Debug, Clone, Copy)]
struct Entry {
    at: Time,
    cost: u64,
}

/// What is remembered about one key.
#[derive(Debug, Clone)]
pub struct State {
    /// Sorted by time, oldest first.
    log: VecDeque<Entry>,
    /// The sum of the costs in `log`, kept so that no request has to add them all up.
    total: u64,
}

impl SlidingLog {
    /// A limit of `quota.count()` in any interval of `quota.period()`.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// Nanoseconds until a request made at `at` expires, or 0 if it already has.
    fn time_left(&self, at: Time, now: Time) -> u128 {
        let expires_at = u128::from(at.nanos()) + u128::from(self.quota.period_nanos());
        expires_at.saturating_sub(now.nanos().into())
    }

    fn has_expired(&self, entry: &Entry, now: Time) -> bool {
        self.time_left(entry.at, now) == 0
    }

    /// The total cost of the requests that have not expired.
    fn used(&self, state: &State, now: Time) -> u64 {
        let expired = state.log.iter().take_while(|entry| self.has_expired(entry, now));
        state.total - expired.map(|entry| entry.cost).sum::<u64>()
    }

    /// Nanoseconds until so many requests have expired that the rest cost at most `target`.
    fn time_until_used_is(&self, target: u64, state: &State, now: Time) -> u128 {
        let mut used = state.total;
        let mut wait = 0;
        for entry in &state.log {
            if used <= target {
                break;
            }
            used -= entry.cost;
            wait = self.time_left(entry.at, now);
        }
        wait
    }
}

impl Algorithm for SlidingLog {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { log: VecDeque::new(), total: 0 }
    }

    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let limit = self.quota.count();
        let left = limit - self.used(state, now);
        let reset = state.log.back().map_or(0, |newest| self.time_left(newest.at, now));
        if cost > limit {
            Decision::never(limit, left, reset)
        } else if cost > left {
            let retry = self.time_until_used_is(limit - cost, state, now);
            Decision::refuse(limit, left, reset, retry)
        } else if cost == 0 {
            Decision::allow(limit, left, reset)
        } else {
            // This request becomes the newest entry, so the reset is when it expires.
            Decision::allow(limit, left - cost, reset.max(self.time_left(now, now)))
        }
    }

    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        if cost == 0 {
            return;
        }
        while let Some(oldest) = state.log.pop_front_if(|entry| self.has_expired(entry, now)) {
            state.total -= oldest.cost;
        }
        // If the clock has stepped back, use the newest entry's time, so that the log stays sorted.
        let at = state.log.back().map_or(now, |newest| newest.at.max(now));
        state.log.push_back(Entry { at, cost });
        state.total += cost;
    }
}
