//! The interface that every algorithm has.

use crate::{Decision, Time};

/// A rule for admitting requests, as pure functions of a key's state, the time and the request.
///
/// An algorithm holds only its settings. It takes no lock and reads no clock: whoever stores the
/// state does both. Deciding is apart from charging, so that a peek uses nothing, and so that
/// several limits can all be asked before any is charged.
///
/// `now` may be earlier than it was in an earlier call. That must never create quota, though the
/// times in such a decision need not be exact.
pub trait Algorithm {
    /// What is remembered about one key.
    type State: Clone;

    /// The state of a key that has made no request, under a limiter that began at `began`.
    fn start(&self, began: Time) -> Self::State;

    /// The answer to a request of `cost` at `now`. A cost of 0 reads the state as it is.
    fn decide(&self, state: &Self::State, now: Time, cost: u64) -> Decision;

    /// Records a request that [`decide`](Self::decide) has just allowed.
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64);

    /// Decides, and charges the request if it is allowed.
    #[inline]
    fn check(&self, state: &mut Self::State, now: Time, cost: u64) -> Decision {
        let decision = self.decide(state, now, cost);
        if decision.allowed {
            self.charge(state, now, cost);
        }
        decision
    }

    /// Whether the key is as good as new, so that forgetting its state would change nothing.
    #[inline]
    fn has_recovered(&self, state: &Self::State, now: Time) -> bool {
        self.decide(state, now, 0).reset_after.is_zero()
    }
}
