//! How each algorithm converts a key's state when the quota changes while the limiter runs.

use crate::{
    Algorithm, FixedWindow, LeakyBucket, SlidingCounter, SlidingLog, SmoothBurst, Time,
    TokenBucket, WarmUp, token_bucket,
};

/// An algorithm whose quota can change while keys are in use.
///
/// The new quota applies from the next request, and what a key has already used still counts:
///
/// - A token bucket is missing as many tokens as before, but is never less than empty.
/// - If a window's length changes, a count is kept only if all of it lies inside the new window.
/// - A request that has already been given a delay keeps that delay.
pub trait Reconfigure: Algorithm {
    /// Converts a state that was kept under the settings `old` to the settings of `self`.
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time);
}

/// Computes `amount * new / old`, rounded up. It divides first, since the product could overflow.
fn rescale(amount: u128, old: u128, new: u128) -> u128 {
    (amount / old).saturating_mul(new).saturating_add((amount % old * new).div_ceil(old))
}

/// Converts ticks of the `old` bucket to the ticks that the `new` one needs to refill as many tokens.
fn convert_ticks(ticks: u128, old: &TokenBucket, new: &TokenBucket) -> u128 {
    rescale(ticks, old.refill_ticks(1), new.refill_ticks(1))
}

impl Reconfigure for TokenBucket {
    fn migrate_state(&self, old: &Self, state: &mut token_bucket::State, now: Time) {
        let missing = convert_ticks(old.ticks_until_full(state, now), old, self);
        state.full_at = self.ticks_at(now) + missing.min(self.refill_ticks(self.quota.burst()));
    }
}

impl Reconfigure for LeakyBucket {
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        let queued = old.bucket.ticks_until_full(state, now);
        self.bucket.migrate_state(&old.bucket, state, now);
        // Requests that no longer fit in a shorter queue still have to drain. They drain at the new
        // rate, or by the time that they were promised if that is sooner.
        let promised =
            rescale(queued, old.bucket.quota.count().into(), self.bucket.quota.count().into());
        let draining = convert_ticks(queued, &old.bucket, &self.bucket).min(promised);
        state.full_at = state
            .full_at
            .max(self.bucket.ticks_at(now) + draining.min(self.bucket.ticks_at(Time::MAX)));
    }
}

impl Reconfigure for SmoothBurst {
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        let debt = old.bucket.ticks_until_full(state, now).saturating_sub(old.capacity());
        self.bucket.migrate_state(&old.bucket, state, now);
        if debt > 0 {
            let debt = convert_ticks(debt, &old.bucket, &self.bucket);
            let free_at = self.bucket.ticks_at(now).saturating_add(debt);
            state.full_at = free_at.min(self.bucket.ticks_at(Time::MAX)) + self.capacity();
        }
    }
}

impl Reconfigure for WarmUp {
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        let cooled = old.cooled(state, now);
        let debt =
            convert_ticks(cooled.free_at - old.steady.ticks_at(now), &old.steady, &self.steady);
        state.free_at =
            self.steady.ticks_at(now).saturating_add(debt).min(self.steady.ticks_at(Time::MAX));
        // Keep the coldness at the same fraction of its maximum.
        let idle = old.steady.ticks_to_nanos(cooled.coldness / old.cooling_rate());
        let idle = rescale(idle, old.warm_up.nanos().into(), self.warm_up.nanos().into());
        state.coldness = self.cooling_rate() * self.steady.ticks_at(Time::from_nanos(idle as u64));
    }
}

/// The start, in nanoseconds, of the fixed window that contains `now`.
fn window_start(now: Time, period: u64) -> u64 {
    now.nanos() - now.nanos() % period
}

impl Reconfigure for FixedWindow {
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        let was = old.advanced_to(state, now);
        let start = window_start(now, self.quota.period_nanos());
        state.start = start;
        state.used = if was.start >= start { was.used } else { 0 };
    }
}

impl Reconfigure for SlidingCounter {
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        if self.quota.period() != old.quota.period() {
            let was = old.advanced_to(state, now);
            let start = window_start(now, self.quota.period_nanos());
            let previous_start = was.start.saturating_sub(old.quota.period_nanos());
            let inside = |count, from| if from >= start { count } else { 0 };
            state.current = inside(was.current, was.start) + inside(was.previous, previous_start);
            state.start = start;
            state.previous = 0;
        }
    }
}

impl Reconfigure for SlidingLog {
    /// Drops the entries that have expired under the old period. A longer period would otherwise
    /// count them again, but only for keys that happened not to have been swept.
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        state.log.retain(|entry| now.since(entry.at) < old.quota.period());
    }
}
