//! The trait that every rate limiting algorithm implements.

use crate::{Decision, Time};

/// A rule for admitting requests, as pure functions of a key's state, the time and the request.
///
/// An algorithm holds only its settings. It takes no lock and reads no clock: the code that stores
/// the state does both. Deciding and charging are separate steps, so that a caller can look without
/// using quota, and can ask several limits before charging any of them.
///
/// `now` may be earlier than it was in an earlier call. That must never create extra quota:
/// such a late request gets at most what it would get at the later time, and uses quota like any
/// other. The times in its own decision need not be exact, but those in later decisions must be.
pub trait Algorithm {
    /// What is remembered about one key.
    type State: Clone;

    /// The state of a key that has made no request, in a limiter that was created at `began`.
    fn start(&self, began: Time) -> Self::State;

    /// Decides on a request at `now` that would use `cost` units of quota, without changing the
    /// state. A cost of 0 just reports the key's current figures.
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

    /// Whether the key has its whole quota back, like a key that has made no request. Its state
    /// can then be dropped without changing any later decision.
    #[inline]
    fn has_recovered(&self, state: &Self::State, now: Time) -> bool {
        self.decide(state, now, 0).reset_after.is_zero()
    }
}
