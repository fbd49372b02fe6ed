//! Charging one request to several limiters: either to all of them or to none.

use std::borrow::Borrow;
use std::hash::Hash;
use std::mem;

use crate::{Decision, KeyRef, Keyed, Refund};

/// Charges every limiter for its key, or none of them. Returns one decision per limiter, and the
/// request may go only if all of them allow it.
///
/// The limiters are charged in order, and if one refuses, the earlier ones are refunded. Until that
/// refund, another thread may be refused for quota that is about to come back. To keep that rare,
/// put the limit that most callers share last.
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
    let limits = limits.into_iter();
    let mut refused = false;
    // After a refusal the remaining limiters are still asked, without being charged, because the
    // caller needs the longest of their retry times.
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
                // Only the original decision can be refunded, so move it out of the list.
                limiter.refund(key, mem::replace(decision, decision.clone()));
                *decision = limiter.peek(key, 0);
            }
        }
    }
    decisions
}
