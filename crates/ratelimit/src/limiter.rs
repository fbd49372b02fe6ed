//! A limiter with one state for all callers.

use std::time::Duration;

use crate::keyed::Hook;
use crate::{Algorithm, Clock, Decision, Keyed, Reconfigure, Refund, TokenBucket};

/// One limit, shared between threads through `&self`. It has the same methods as [`Keyed`],
/// without the key argument.
///
/// ```
/// use std::time::Duration;
/// use ratelimit::{LeakyBucket, Limiter};
///
/// let outbound = Limiter::new(LeakyBucket::new("1000/s".parse()?));
/// for _ in 0..3 {
///     assert!(outbound.wait(1, Duration::from_secs(1)).allowed); // a millisecond apart
/// }
/// # Ok::<(), ratelimit::ConfigError>(())
/// ```
#[derive(Debug)]
pub struct Limiter<A: Algorithm = TokenBucket>(Keyed<(), A>);

impl<A: Algorithm + Clone> Limiter<A> {
    /// Creates a limiter on the system clock.
    pub fn new(algorithm: A) -> Self {
        Self::with_clock(algorithm, Clock::system())
    }

    /// Creates a limiter on the given clock. [`Builder`](crate::Builder) has the other settings.
    pub fn with_clock(algorithm: A, clock: impl Into<Clock>) -> Self {
        Self::from_parts(algorithm, clock.into(), None)
    }

    /// Creates a keyed limiter with room for the only key that it will see, `()`.
    pub(crate) fn from_parts(algorithm: A, clock: Clock, hook: Option<Hook>) -> Self {
        Self(Keyed::from_parts(algorithm, clock, 1, hook))
    }

    /// See [`Keyed::check`].
    #[inline]
    pub fn check(&self) -> Decision {
        self.0.check(&())
    }

    /// See [`Keyed::check_cost`].
    #[inline]
    pub fn check_cost(&self, cost: u64) -> Decision {
        self.0.check_cost(&(), cost)
    }

    /// See [`Keyed::peek`].
    pub fn peek(&self, cost: u64) -> Decision {
        self.0.peek(&(), cost)
    }

    /// See [`Keyed::wait`].
    pub fn wait(&self, cost: u64, timeout: Duration) -> Decision {
        self.0.wait(&(), cost, timeout)
    }

    /// See [`Keyed::algorithm`].
    pub fn algorithm(&self) -> A {
        self.0.algorithm()
    }
}

impl<A: Refund> Limiter<A> {
    /// See [`Keyed::refund`].
    pub fn refund(&self, decision: Decision) {
        self.0.refund(&(), decision);
    }

    /// See [`Keyed::wait_async`].
    pub async fn wait_async<F: Future<Output = ()>>(
        &self,
        cost: u64,
        timeout: Duration,
        sleep: impl FnMut(Duration) -> F,
    ) -> Decision {
        self.0.wait_async(&(), cost, timeout, sleep).await
    }
}

impl<A: Reconfigure + Clone> Limiter<A> {
    /// See [`Keyed::set_algorithm`].
    pub fn set_algorithm(&self, algorithm: A) {
        self.0.set_algorithm(algorithm);
    }
}

impl Limiter<TokenBucket> {
    /// See [`Keyed::available_tokens`].
    pub fn available_tokens(&self) -> f64 {
        self.0.available_tokens(&())
    }
}
