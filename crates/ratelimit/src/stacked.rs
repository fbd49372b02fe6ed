//! Two limits on one key. A request is charged to both or to neither.

use std::time::Duration;

use crate::{Algorithm, Decision, Grant, Reconfigure, Refund, Time};

/// Admits a request only if both algorithms do. A refusal by one costs nothing under the other.
///
/// `limit` and `remaining` are those of the algorithm with less quota left. For three limits, nest
/// one `Stacked` in another. Both algorithms are charged when the request is made, not when its
/// delay ends, so at most one of them may be an algorithm that delays requests.
///
/// ```
/// use ratelimit::{FixedWindow, Keyed, Stacked, TokenBucket};
///
/// let burst = TokenBucket::new("10/s".parse()?);
/// let daily = FixedWindow::new("5000/day".parse()?);
/// let limiter = Keyed::new(Stacked(burst, daily));
/// assert_eq!(limiter.check("client").remaining, 9);
/// # Ok::<(), ratelimit::ConfigError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stacked<A, B>(pub A, pub B);

/// Merges two decisions into the stricter one. Without other traffic, a request that fits a limit
/// keeps fitting it, so the longer of the two retry times satisfies both limits.
#[inline]
fn combine(a: Decision, b: Decision) -> Decision {
    let never = a.can_never_fit() || b.can_never_fit();
    Decision {
        allowed: a.allowed && b.allowed,
        retry_after: a.retry_after.max(b.retry_after).filter(|_| !never),
        reset_after: a.reset_after.max(b.reset_after),
        delay: a.delay.max(b.delay),
        ..if b.remaining < a.remaining { b } else { a }
    }
}

impl<A: Algorithm, B: Algorithm> Stacked<A, B> {
    /// Asks both algorithms, and merges their decisions.
    #[inline]
    fn both(&self, (a, b): &(A::State, B::State), now: Time, cost: u64) -> Decision {
        combine(self.0.decide(a, now, cost), self.1.decide(b, now, cost))
    }
}

impl<A: Algorithm, B: Algorithm> Algorithm for Stacked<A, B> {
    type State = (A::State, B::State);

    fn start(&self, began: Time) -> Self::State {
        (self.0.start(began), self.1.start(began))
    }

    #[inline]
    fn decide(&self, state: &Self::State, now: Time, cost: u64) -> Decision {
        match self.both(state, now, cost) {
            allowed @ Decision { allowed: true, .. } => allowed,
            // One algorithm may have allowed the request and subtracted it from its figures. Nothing
            // will be charged, so read the figures again at a cost of 0.
            Decision { retry_after, .. } => self.both(state, now, 0).refused(retry_after),
        }
    }

    #[inline]
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64) {
        self.0.charge(&mut state.0, now, cost);
        self.1.charge(&mut state.1, now, cost);
    }
}

impl<A: Refund, B: Refund> Refund for Stacked<A, B> {
    fn refund(&self, state: &mut Self::State, now: Time, grant: Grant) {
        // The grant's `reset_after` is the later of the two algorithms' resets. A token bucket would
        // read it as its own and refund too much, so clear it.
        let grant = Grant { reset_after: Duration::ZERO, ..grant };
        self.0.refund(&mut state.0, now, grant);
        self.1.refund(&mut state.1, now, grant);
    }
}

impl<A: Reconfigure, B: Reconfigure> Reconfigure for Stacked<A, B> {
    fn migrate_state(&self, old: &Self, state: &mut Self::State, now: Time) {
        self.0.migrate_state(&old.0, &mut state.0, now);
        self.1.migrate_state(&old.1, &mut state.1, now);
    }
}
