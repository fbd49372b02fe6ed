//! The leaky bucket as a queue (Turner, 1986): a bounded queue that drains at a steady rate.
//!
//! **The idea.** No request is really stored. The tokens that a token bucket is missing equal the
//! requests that this queue would hold. So it reuses the token bucket, and the time until that
//! bucket is full is how long a new request must wait.
//!
//! **The trade-off.** However requests arrive, they leave evenly spaced, which suits a fragile
//! downstream service. The price is delay: a burst waits, where a token bucket would let it through.

use crate::token_bucket::State;
use crate::{Algorithm, Decision, Quota, Time, TokenBucket};

/// A queue that releases requests at the quota's rate. It has room for the burst, and a request
/// that goes at once also takes up room.
///
/// An allowed request must wait for its [`delay`](Decision::delay).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LeakyBucket {
    pub(crate) bucket: TokenBucket,
}

impl LeakyBucket {
    /// A queue with room for `quota.burst()`, which starts empty.
    pub fn new(quota: Quota) -> Self {
        Self { bucket: TokenBucket::new(quota) }
    }
}

impl Algorithm for LeakyBucket {
    type State = State;

    fn start(&self, began: Time) -> State {
        self.bucket.start(began)
    }

    // Forced inlining lets the compiler skip the divisions for figures that the caller never reads.
    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let decision = self.bucket.decide(state, now, cost);
        let ahead = if decision.allowed { self.bucket.ticks_until_full(state, now) } else { 0 };
        decision.after(self.bucket.ticks_to_nanos(ahead))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        self.bucket.charge(state, now, cost);
    }
}
