//! Guava's `SmoothBursty`: a pacer that saves up idle time.
//!
//! **The idea.** A token bucket that starts empty and may go into debt. A request waits only for the
//! debt of those before it, and leaves its own for the next caller to pay.
//!
//! **The trade-off.** A large request on an idle limiter starts at once. But nothing is refused, so
//! under overload the delay grows without bound: give [`Keyed::wait`](crate::Keyed::wait) a timeout.

use crate::token_bucket::State;
use crate::{Algorithm, Decision, Quota, Time, TokenBucket};

/// Paces requests at the quota's rate, and saves up to the burst while idle.
///
/// It starts with none saved when the limiter is made, for every key alike. An allowed request must
/// wait out its [`delay`](Decision::delay). Only a cost that would outlast the clock is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SmoothBurst {
    pub(crate) bucket: TokenBucket,
}

impl SmoothBurst {
    /// A pacer that saves up to `quota.burst()`.
    pub fn new(quota: Quota) -> Self {
        Self { bucket: TokenBucket::new(quota) }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> u128 {
        self.bucket.tokens(self.bucket.quota.burst())
    }
}

impl Algorithm for SmoothBurst {
    type State = State;

    fn start(&self, began: Time) -> State {
        State { full_at: self.bucket.ticks(began) + self.capacity() }
    }

    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let (bucket, limit) = (&self.bucket, self.bucket.quota.burst());
        let saved = |missing| (self.capacity().saturating_sub(missing) / bucket.tokens(1)) as u64;
        let debt = |missing: u128| missing.saturating_sub(self.capacity());
        let before = bucket.missing(state, now);
        let after = before + bucket.tokens(cost);
        if bucket.ticks(now) + debt(after) > bucket.ticks(Time::MAX) {
            return Decision::never(limit, saved(before), bucket.nanos(before));
        }
        Decision::allow(limit, saved(after), bucket.nanos(after)).after(bucket.nanos(debt(before)))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        self.bucket.charge(state, now, cost);
    }
}
