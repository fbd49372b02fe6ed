//! Waiting until a request is allowed, instead of being refused.

use std::borrow::Borrow;
use std::future::ready;
use std::hash::Hash;
use std::time::Duration;

use crate::{Algorithm, Decision, KeyRef, Keyed, Refund};

/// A waiter that was refused tries again at least this often, so that it notices a refund or a
/// change of quota.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

impl<K: Hash + Eq, A: Algorithm> Keyed<K, A> {
    /// Blocks until a request of `cost` may go, and charges it. It also sleeps through any
    /// [`delay`](Decision::delay), so the request may go as soon as this returns.
    ///
    /// If that would take longer than `timeout`, it returns the refusal as soon as that is known,
    /// and uses no quota. Waiters that were refused try again, and may overtake each other. For first
    /// come, first served, use an algorithm that delays requests, such as
    /// [`LeakyBucket`](crate::LeakyBucket).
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

    /// Like [`wait`](Self::wait), on any async runtime. Pass the runtime's timer as `sleep`, such
    /// as `tokio::time::sleep`.
    ///
    /// Dropping the future is safe. If the request was already charged and was sleeping through its
    /// delay, the reservation is refunded, but only if no later one has been made. So prefer
    /// `timeout` to cancelling: it never makes a reservation that it will not use.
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
        self.wait_with(key, cost, timeout, sleep, |unused| self.refund(key, unused)).await
    }

    /// The loop behind both ways of waiting. `give_back` is called with the decision when the wait
    /// ends. That decision can be refunded only if the future was dropped during the delay.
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
        let start = self.clock.now();
        let mut left = timeout;
        let decision = loop {
            let decision = self.check_unreported(key, cost, Some(left));
            match decision.retry_after {
                // Sleep and retry only if the request can still go before the timeout. A queue that
                // takes too long to drain will not drain sooner for a retry.
                Some(retry) if retry <= left && self.could_start_within(key, left) => {
                    let retry = retry.min(LONGEST_SLEEP);
                    sleep(retry).await;
                    left =
                        (left - retry).min(timeout.saturating_sub(self.clock.now().since(start)));
                }
                _ => break decision,
            }
        };
        let mut reservation = Reservation { decision, give_back };
        if !reservation.decision.delay.is_zero() {
            sleep(reservation.decision.delay).await;
        }
        self.report(&key, Decision { delay: Duration::ZERO, ..reservation.take() })
    }

    /// Whether the requests that are already queued for `key` will have gone within `left`.
    fn could_start_within<Q: KeyRef<K> + ?Sized>(&self, key: &Q, left: Duration) -> bool
    where
        K: Borrow<Q>,
    {
        self.peek(key, 0).delay <= left
    }
}

/// A request that has been charged and is sleeping through its delay. This is a drop guard: if the
/// waiting future is dropped, the request is refunded.
struct Reservation<G: Fn(Decision)> {
    decision: Decision,
    give_back: G,
}

impl<G: Fn(Decision)> Reservation<G> {
    /// Moves the refundable decision out, so that dropping the guard afterwards refunds nothing.
    fn take(&mut self) -> Decision {
        Decision { grant: self.decision.grant.take(), ..self.decision }
    }
}

impl<G: Fn(Decision)> Drop for Reservation<G> {
    fn drop(&mut self) {
        let decision = self.take();
        (self.give_back)(decision);
    }
}
