//! Two limits on one key, charged all or nothing.

use std::time::Duration;

use crate::{Algorithm, Decision, Grant, Refund, Retune, Time};

/// Admits a request only if both algorithms do. A refusal by one costs nothing under the other.
///
/// `limit` and `remaining` are those of whichever has less left. For three limits, nest them.
/// Both are charged when the request is made, so only one algorithm of a stack may give delays.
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

/// With no other traffic a limit only ever loosens, so the longer of two waits satisfies both.
#[inline(always)]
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
    /// Inlined, so that figures which the caller never reads are not worked out.
    #[inline(always)]
    fn both(&self, (a, b): &(A::State, B::State), now: Time, cost: u64) -> Decision {
        combine(self.0.decide(a, now, cost), self.1.decide(b, now, cost))
    }
}

impl<A: Algorithm, B: Algorithm> Algorithm for Stacked<A, B> {
    type State = (A::State, B::State);

    fn start(&self, began: Time) -> Self::State {
        (self.0.start(began), self.1.start(began))
    }

    #[inline(always)]
    fn decide(&self, state: &Self::State, now: Time, cost: u64) -> Decision {
        match self.both(state, now, cost) {
            allowed @ Decision { allowed: true, .. } => allowed,
            // One of them may have counted the request in its figures.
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
        // That is the later of the two, and a bucket would take it for its own and give back too much.
        let grant = Grant { reset_after: Duration::ZERO, ..grant };
        self.0.refund(&mut state.0, now, grant);
        self.1.refund(&mut state.1, now, grant);
    }
}

impl<A: Retune, B: Retune> Retune for Stacked<A, B> {
    fn retune(&self, old: &Self, state: &mut Self::State, now: Time) {
        self.0.retune(&old.0, &mut state.0, now);
        self.1.retune(&old.1, &mut state.1, now);
    }
}
