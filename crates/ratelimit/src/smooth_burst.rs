//! Guava's `SmoothBursty` rate limiter: it delays requests to a steady rate, and idle time earns a
//! burst.
//!
//! **The idea.** It is a token bucket that starts empty and may go into debt. A request waits only
//! until the debt of earlier requests is paid off. Its own cost delays the next request.
//!
//! **The trade-off.** A large request on an idle limiter starts at once. But nothing is refused, so
//! under overload the delay grows without bound: give [`Keyed::wait`](crate::Keyed::wait) a timeout.

use crate::token_bucket::State;
use crate::{Algorithm, Decision, Quota, Time, TokenBucket};

/// Delays requests to the quota's rate, and saves up to a burst of tokens while idle. This is
/// Guava's `SmoothBursty`.
///
/// Every key starts saving from zero when the limiter is created. An allowed request must wait for
/// its [`delay`](Decision::delay). A request is refused only if paying for it would take until after
/// [`Time::MAX`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SmoothBurst {
    pub(crate) bucket: TokenBucket,
}

impl SmoothBurst {
    /// Creates the algorithm, which saves up to `quota.burst()` tokens.
    pub fn new(quota: Quota) -> Self {
        Self { bucket: TokenBucket::new(quota) }
    }

    /// The ticks that an empty bucket takes to fill. A bucket further than this from full is in debt.
    #[inline]
    pub(crate) fn capacity(&self) -> u128 {
        self.bucket.refill_ticks(self.bucket.quota.burst())
    }
}

impl Algorithm for SmoothBurst {
    type State = State;

    fn start(&self, began: Time) -> State {
        State { full_at: self.bucket.ticks_at(began) + self.capacity() }
    }

    // Forced inlining lets the compiler skip the divisions for figures that the caller never reads.
    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let bucket = &self.bucket;
        let limit = bucket.quota.burst();
        let saved =
            |missing| (self.capacity().saturating_sub(missing) / bucket.refill_ticks(1)) as u64;
        let debt = |missing: u128| missing.saturating_sub(self.capacity());
        // How far the bucket is from full, before and after this request.
        let before = bucket.ticks_until_full(state, now);
        let after = before + bucket.refill_ticks(cost);
        if bucket.ticks_at(now) + debt(after) > bucket.ticks_at(Time::MAX) {
            return Decision::never(limit, saved(before), bucket.ticks_to_nanos(before));
        }
        Decision::allow(limit, saved(after), bucket.ticks_to_nanos(after))
            .after(bucket.ticks_to_nanos(debt(before)))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        self.bucket.charge(state, now, cost);
    }
}
