//! Giving quota back, for each algorithm.

use crate::{
    Algorithm, FixedWindow, Grant, LeakyBucket, SlidingCounter, SlidingLog, SmoothBurst, Time,
    TokenBucket, WarmUp, token_bucket,
};

/// An algorithm that can give quota back.
///
/// A refund never leaves a key with more than if the request had not been made. So it does nothing
/// once the grant's window has ended, and a bucket gets back only what time has not yet refilled.
/// A pacer takes back only the last turn that it gave out, since the others were told their times.
pub trait Refund: Algorithm {
    /// Undoes the charge that `grant` names, as far as it can.
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant);
}

impl Refund for TokenBucket {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        let refilled = self.ticks(now).saturating_sub(self.ticks(grant.at));
        state.full_at =
            state.full_at.saturating_sub(self.tokens(grant.cost).saturating_sub(refilled));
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

/// Whether a turn that begins at this tick is no later than the one that `grant` was given.
fn is_within(bucket: &TokenBucket, turn: u128, grant: Grant) -> bool {
    turn <= bucket.ticks(grant.at + grant.delay)
}

/// `saved` is how many ticks before `full_at` the next turn comes.
fn take_back_last_turn(
    bucket: &TokenBucket,
    state: &mut token_bucket::State,
    saved: u128,
    grant: Grant,
) {
    let without = state.full_at.saturating_sub(bucket.tokens(grant.cost));
    if is_within(bucket, without.saturating_sub(saved), grant) {
        state.full_at = without;
    }
}

impl Refund for LeakyBucket {
    fn refund(&self, state: &mut Self::State, _now: Time, grant: Grant) {
        take_back_last_turn(&self.bucket, state, 0, grant);
    }
}

impl Refund for SmoothBurst {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        // With no debt, nobody is waiting for a turn, and this is only a token bucket.
        if grant.delay.is_zero() && self.bucket.missing(state, now) <= self.capacity() {
            return self.bucket.refund(state, now, grant);
        }
        take_back_last_turn(&self.bucket, state, self.capacity(), grant);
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
