//! A bounded queue that drains at a steady rate.
//!
//! **The idea.** Nothing is really queued. What a token bucket is missing is just what a queue would
//! hold, so the time until that bucket is full is the time until a newcomer's turn.
//!
//! **The trade-off.** Whatever arrives, what leaves is evenly spaced, which suits a fragile
//! downstream. The price is delay: a burst waits, where a token bucket would let it through.

use crate::token_bucket::State;
use crate::{Algorithm, Decision, Quota, Time, TokenBucket};

/// Queues up to the burst, counting the request that goes at once, and releases at the quota's rate.
///
/// An allowed request must wait out its [`delay`](Decision::delay).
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

    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let decision = self.bucket.decide(state, now, cost);
        let ahead = if decision.allowed { self.bucket.missing(state, now) } else { 0 };
        decision.after(self.bucket.nanos(ahead))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        self.bucket.charge(state, now, cost);
    }
}
