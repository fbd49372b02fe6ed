//! Waiting instead of being refused.

use std::borrow::Borrow;
use std::future::ready;
use std::hash::Hash;
use std::time::Duration;

use crate::{Algorithm, Decision, KeyRef, Keyed, Refund};

/// A refused waiter looks again at least this often, and so sees a refund or a change of quota.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

impl<K: Hash + Eq, A: Algorithm> Keyed<K, A> {
    /// Blocks until a request of `cost` may go, and charges it. Any delay has then been waited out.
    ///
    /// If that would take longer than `timeout`, it returns the refusal as soon as that is known,
    /// and uses nothing. Waiters that were refused try again and may overtake each other; for first
    /// come, first served, use a [`LeakyBucket`](crate::LeakyBucket) or a pacer.
    pub fn wait<Q: KeyRef<K> + ?Sized>(&self, key: &Q, cost: u64, timeout: Duration) -> Decision
    where
        K: Borrow<Q>,
    {
        let sleep = |span| {
            self.clock.sleep(span);
            ready(())
        };
        checked_sync::block_on(self.wait_with(key, cost, timeout, sleep, drop))
    }

    /// [`wait`](Self::wait), for any async runtime: pass its timer, such as `tokio::time::sleep`.
    ///
    /// Dropping the future is safe. It has then used nothing, or gives its turn back if no later one
    /// has been given out. So prefer `timeout`, which never takes a turn that it would not use.
    pub async fn wait_async<Q: KeyRef<K> + ?Sized, F: Future<Output = ()>>(
        &self,
        key: &Q,
        cost: u64,
        timeout: Duration,
        sleep: impl FnMut(Duration) -> F,
    ) -> Decision
    where
        K: Borrow<Q>,
        A: Refund,
    {
        self.wait_with(key, cost, timeout, sleep, |turn| self.refund(key, turn)).await
    }

    async fn wait_with<Q: KeyRef<K> + ?Sized, F: Future<Output = ()>>(
        &self,
        key: &Q,
        cost: u64,
        timeout: Duration,
        mut sleep: impl FnMut(Duration) -> F,
        give_back: impl Fn(Decision),
    ) -> Decision
    where
        K: Borrow<Q>,
    {
        let (start, mut left) = (self.clock.now(), timeout);
        let decision = loop {
            let decision = self.attempt(key, cost, Some(left));
            match decision.retry_after {
                // A turn that is too far off comes no nearer by waiting.
                Some(retry) if retry <= left && self.could_start_within(key, left) => {
                    let retry = retry.min(LONGEST_SLEEP);
                    sleep(retry).await;
                    left =
                        (left - retry).min(timeout.saturating_sub(self.clock.now().since(start)));
                }
                _ => break decision,
            }
        };
        let mut held = HeldTurn { decision, give_back };
        if !held.decision.delay.is_zero() {
            sleep(held.decision.delay).await;
        }
        self.report(&key, Decision { delay: Duration::ZERO, ..held.take() })
    }

    fn could_start_within<Q: KeyRef<K> + ?Sized>(&self, key: &Q, left: Duration) -> bool
    where
        K: Borrow<Q>,
    {
        self.peek(key, 0).delay <= left
    }
}

/// A turn that has been charged, and is given back if its waiter is dropped.
struct HeldTurn<G: Fn(Decision)> {
    decision: Decision,
    give_back: G,
}

impl<G: Fn(Decision)> HeldTurn<G> {
    /// Leaves a decision that has nothing to give back.
    fn take(&mut self) -> Decision {
        Decision { grant: self.decision.grant.take(), ..self.decision }
    }
}

impl<G: Fn(Decision)> Drop for HeldTurn<G> {
    fn drop(&mut self) {
        let turn = self.take();
        (self.give_back)(turn);
    }
}
