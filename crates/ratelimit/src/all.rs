//! Several limiters, charged all or nothing.

use std::borrow::Borrow;
use std::hash::Hash;
use std::mem;

use crate::{Decision, KeyRef, Keyed, Refund};

/// Charges each limiter for its key, or none of them. The request may go if every decision allows it.
///
/// They are charged in order, and refunded at a refusal. Another thread may meanwhile be refused for
/// quota that is about to come back, so put the limit that most callers share last.
///
/// ```
/// use ratelimit::{Keyed, TokenBucket, check_all};
///
/// let user = Keyed::new(TokenBucket::new("10/day".parse()?));
/// let team = Keyed::new(TokenBucket::new("3/day".parse()?));
/// let ask = || check_all([(&user, "ada"), (&team, "red")], 1);
/// let admitted = (0..5).filter(|_| ask().iter().all(|decision| decision.allowed)).count();
/// assert_eq!((admitted, user.peek("ada", 0).remaining), (3, 7));
/// # Ok::<(), ratelimit::ConfigError>(())
/// ```
pub fn check_all<'a, K, A, Q>(
    limits: impl IntoIterator<Item = (&'a Keyed<K, A>, &'a Q), IntoIter: Clone>,
    cost: u64,
) -> Vec<Decision>
where
    K: Hash + Eq + Borrow<Q> + 'a,
    A: Refund + 'a,
    Q: KeyRef<K> + ?Sized + 'a,
{
    let (limits, mut refused) = (limits.into_iter(), false);
    // Those after a refusal are still asked, since the caller must wait for the slowest.
    let ask = |(limiter, key): (&Keyed<K, A>, &Q)| {
        let decision =
            if refused { limiter.peek(key, cost) } else { limiter.check_cost(key, cost) };
        refused |= !decision.allowed;
        decision
    };
    let mut decisions: Vec<_> = limits.clone().map(ask).collect();
    if refused {
        for ((limiter, key), decision) in limits.zip(&mut decisions) {
            if decision.allowed {
                limiter.refund(key, mem::replace(decision, decision.clone()));
                *decision = limiter.peek(key, 0);
            }
        }
    }
    decisions
}
