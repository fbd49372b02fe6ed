//! How each algorithm gives back the quota that a request took.

use std::time::Duration;

use crate::{
    Algorithm, FixedWindow, Grant, LeakyBucket, SlidingCounter, SlidingLog, SmoothBurst, Time,
    TokenBucket, WarmUp, token_bucket,
};

/// An algorithm that can give quota back.
///
/// - Under a window algorithm, a refund does nothing once the request's window has ended.
/// - A token bucket counts its refill as replacing the oldest request's tokens first. A refund gives
///   back only those of the request's tokens that the refill has not yet replaced.
/// - An algorithm that delays requests can cancel only its latest reservation, because any requests
///   behind an earlier one have already been told when to go.
///
/// One refund never leaves a key with more quota than if the request had not been made. Several
/// refunds never give back more than their requests took.
pub trait Refund: Algorithm {
    /// Undoes the charge that `grant` records, as far as the rules above allow.
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant);
}

/// The part of a grant, in ticks, that the bucket's refill has not yet replaced.
fn outstanding(bucket: &TokenBucket, now: Time, grant: Grant) -> u128 {
    let cost = bucket.refill_ticks(grant.cost);
    // The grant's tokens are all back at its reset time, less a nanosecond because that time was
    // rounded up. They cannot be back sooner than it takes to refill that many tokens.
    let by_reset =
        bucket.ticks_at(grant.at + grant.reset_after.saturating_sub(Duration::from_nanos(1)));
    let refilled_at = by_reset.max(bucket.ticks_at(grant.at) + cost);
    cost.min(refilled_at.saturating_sub(bucket.ticks_at(now)))
}

impl Refund for TokenBucket {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        state.full_at = state.full_at.saturating_sub(outstanding(self, now, grant));
    }
}

impl Refund for FixedWindow {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        if self.advanced_to(state, now).start <= grant.at.nanos() {
            state.used = state.used.saturating_sub(grant.cost);
        }
    }
}

impl Refund for SlidingCounter {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        if self.advanced_to(state, now).start <= grant.at.nanos() {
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
        // Take the cost out of the running totals of all later entries.
        for later in state.log.range_mut(position + 1..) {
            later.total_before = later.total_before.wrapping_sub(cost);
        }
        state.total = state.total.wrapping_sub(cost);
        if cost == held {
            state.log.remove(position);
        }
    }
}

/// Whether this grant is the latest reservation, with no request scheduled after it.
///
/// `saved` is how many ticks of burst the algorithm can save up. The next request may go that long
/// before `full_at`.
fn is_latest_reservation(
    bucket: &TokenBucket,
    state: &token_bucket::State,
    saved: u128,
    grant: Grant,
) -> bool {
    state.full_at.saturating_sub(bucket.refill_ticks(grant.cost) + saved)
        <= bucket.ticks_at(grant.at + grant.delay)
}

impl Refund for LeakyBucket {
    fn refund(&self, state: &mut Self::State, _now: Time, grant: Grant) {
        if is_latest_reservation(&self.bucket, state, 0, grant) {
            state.full_at = state.full_at.saturating_sub(self.bucket.refill_ticks(grant.cost));
        }
    }
}

impl Refund for SmoothBurst {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        let nobody_waits = self.bucket.ticks_until_full(state, now) <= self.capacity();
        if nobody_waits || is_latest_reservation(&self.bucket, state, self.capacity(), grant) {
            self.bucket.refund(state, now, grant);
        }
    }
}

impl Refund for WarmUp {
    fn refund(&self, state: &mut Self::State, _now: Time, grant: Grant) {
        let coldness = state.coldness.saturating_add(self.warming(grant.cost)).min(self.coldest());
        let surcharge = self.surcharge(coldness) - self.surcharge(state.coldness);
        let free_at =
            state.free_at.saturating_sub(self.steady.refill_ticks(grant.cost) + surcharge);
        // `free_at` and `coldness` are the state with this charge undone. If that gives exactly the
        // time at which the request was told to go, no later request has been charged.
        if self.steady.ticks_to_nanos(free_at) == (grant.at + grant.delay).nanos().into() {
            state.free_at = free_at;
            state.coldness = coldness;
        }
    }
}
