//! Carrying a key's state over to a new quota, for each algorithm.

use crate::{
    Algorithm, FixedWindow, LeakyBucket, SlidingCounter, SlidingLog, SmoothBurst, Time,
    TokenBucket, WarmUp, token_bucket,
};

/// An algorithm whose quota can change while keys are in use.
///
/// What a key has used still counts, up to an empty bucket, and the new quota holds from the next
/// request. If a window's length changes, a count carries over only if it is sure to lie inside the
/// new window. A turn that a pacer has already given out stands.
pub trait Retune: Algorithm {
    /// Makes a state that was kept under `old` mean the same under `self`.
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time);
}

/// `amount x new / old`, rounded up, without the overflow of multiplying first.
fn rescale(amount: u128, old: u128, new: u128) -> u128 {
    (amount / old).saturating_mul(new).saturating_add((amount % old * new).div_ceil(old))
}

/// The same tokens, in the ticks of another bucket.
fn same_tokens(ticks: u128, old: &TokenBucket, new: &TokenBucket) -> u128 {
    rescale(ticks, old.tokens(1), new.tokens(1))
}

impl Retune for TokenBucket {
    fn retune(&self, old: &Self, state: &mut token_bucket::State, now: Time) {
        let missing = same_tokens(old.missing(state, now), old, self);
        state.full_at = self.ticks(now) + missing.min(self.tokens(self.quota.burst()));
    }
}

impl Retune for LeakyBucket {
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        let queued = old.bucket.missing(state, now);
        self.bucket.retune(&old.bucket, state, now);
        // A queue that is made shorter still has to drain, though for no longer than it promised.
        let promised =
            rescale(queued, old.bucket.quota.count().into(), self.bucket.quota.count().into());
        let draining = same_tokens(queued, &old.bucket, &self.bucket).min(promised);
        state.full_at =
            state.full_at.max(self.bucket.ticks(now) + draining.min(self.bucket.ticks(Time::MAX)));
    }
}

impl Retune for SmoothBurst {
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        let debt = old.bucket.missing(state, now).saturating_sub(old.capacity());
        self.bucket.retune(&old.bucket, state, now);
        if debt > 0 {
            let debt = same_tokens(debt, &old.bucket, &self.bucket);
            let free_at = self.bucket.ticks(now).saturating_add(debt);
            state.full_at = free_at.min(self.bucket.ticks(Time::MAX)) + self.capacity();
        }
    }
}

impl Retune for WarmUp {
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        let cooled = old.cooled(state, now);
        let debt = same_tokens(cooled.free_at - old.steady.ticks(now), &old.steady, &self.steady);
        state.free_at =
            self.steady.ticks(now).saturating_add(debt).min(self.steady.ticks(Time::MAX));
        // As cold, for its new warm-up, as it was for the old.
        let idle = old.steady.nanos(cooled.coldness / old.cooling_rate());
        let idle = rescale(idle, old.warm_up.nanos().into(), self.warm_up.nanos().into());
        state.coldness = self.cooling_rate() * self.steady.ticks(Time::from_nanos(idle as u64));
    }
}

fn window_start(now: Time, period: u64) -> u64 {
    now.nanos() - now.nanos() % period
}

impl Retune for FixedWindow {
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        let (was, start) = (old.current(state, now), window_start(now, self.quota.period_nanos()));
        (state.start, state.used) = (start, if was.start >= start { was.used } else { 0 });
    }
}

impl Retune for SlidingCounter {
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        if self.quota.period() != old.quota.period() {
            let (was, start) =
                (old.rolled(state, now), window_start(now, self.quota.period_nanos()));
            let previous_start = was.start.saturating_sub(old.quota.period_nanos());
            let inside = |count, from| if from >= start { count } else { 0 };
            state.current = inside(was.current, was.start) + inside(was.previous, previous_start);
            (state.start, state.previous) = (start, 0);
        }
    }
}

impl Retune for SlidingLog {
    /// A longer window must not bring back what had left the old one, and may have been swept.
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        state.log.retain(|entry| now.since(entry.at) < old.quota.period());
    }
}
