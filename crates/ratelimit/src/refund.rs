//! Giving quota back, for each algorithm.

use std::time::Duration;

use crate::{
    Algorithm, FixedWindow, Grant, LeakyBucket, SlidingCounter, SlidingLog, SmoothBurst, Time,
    TokenBucket, WarmUp, token_bucket,
};

/// An algorithm that can give quota back.
///
/// A refund does nothing once the grant's window has ended. A bucket refills its grants oldest first,
/// and gets back only the part that the refill has not reached. So one refund never leaves a key with
/// more than if the request had not been made; several never give back more than they took.
///
/// A pacer takes back only the last turn that it gave out, since the others were told their times.
pub trait Refund: Algorithm {
    /// Undoes the charge that `grant` names, as far as it can.
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant);
}

/// The ticks of a grant that time has not given back already.
fn outstanding(bucket: &TokenBucket, now: Time, grant: Grant) -> u128 {
    let cost = bucket.tokens(grant.cost);
    // `reset_after` was rounded up, and the tokens cannot be back before their own time is up.
    let by_reset =
        bucket.ticks(grant.at + grant.reset_after.saturating_sub(Duration::from_nanos(1)));
    let refilled_at = by_reset.max(bucket.ticks(grant.at) + cost);
    cost.min(refilled_at.saturating_sub(bucket.ticks(now)))
}

impl Refund for TokenBucket {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        state.full_at = state.full_at.saturating_sub(outstanding(self, now, grant));
    }
}

impl Refund for FixedWindow {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        if self.current(state, now).start <= grant.at.nanos() {
            state.used = state.used.saturating_sub(grant.cost);
        }
    }
}

impl Refund for SlidingCounter {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        if self.rolled(state, now).start <= grant.at.nanos() {
            state.current = state.current.saturating_sub(grant.cost);
        }
    }
}

impl Refund for SlidingLog {
    fn refund(&self, state: &mut Self::State, _now: Time, grant: Grant) {
        let Ok(position) = state.log.binary_search_by_key(&grant.at, |entry| entry.at) else {
            return;
        };
        let cost_from =
            |position| state.log.get(position).map_or(0, |entry| state.cost_from(entry));
        let held = cost_from(position) - cost_from(position + 1);
        let cost = grant.cost.min(held);
        for later in state.log.range_mut(position + 1..) {
            later.total_before = later.total_before.wrapping_sub(cost);
        }
        state.total = state.total.wrapping_sub(cost);
        if cost == held {
            state.log.remove(position);
        }
    }
}

/// Whether nobody was given a turn after this grant's. The next comes `saved` ticks before `full_at`.
fn is_last(bucket: &TokenBucket, state: &token_bucket::State, saved: u128, grant: Grant) -> bool {
    state.full_at.saturating_sub(bucket.tokens(grant.cost) + saved)
        <= bucket.ticks(grant.at + grant.delay)
}

impl Refund for LeakyBucket {
    fn refund(&self, state: &mut Self::State, _now: Time, grant: Grant) {
        if is_last(&self.bucket, state, 0, grant) {
            state.full_at = state.full_at.saturating_sub(self.bucket.tokens(grant.cost));
        }
    }
}

impl Refund for SmoothBurst {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        let nobody_waits = self.bucket.missing(state, now) <= self.capacity();
        if nobody_waits || is_last(&self.bucket, state, self.capacity(), grant) {
            self.bucket.refund(state, now, grant);
        }
    }
}

impl Refund for WarmUp {
    fn refund(&self, state: &mut Self::State, _now: Time, grant: Grant) {
        let coldness = state.coldness.saturating_add(self.warming(grant.cost)).min(self.coldest());
        let surcharge = self.surcharge(coldness) - self.surcharge(state.coldness);
        let free_at = state.free_at.saturating_sub(self.steady.tokens(grant.cost) + surcharge);
        // Only if that is exactly the grant's turn has nothing happened since.
        if self.steady.nanos(free_at) == (grant.at + grant.delay).nanos().into() {
            (state.free_at, state.coldness) = (free_at, coldness);
        }
    }
}
