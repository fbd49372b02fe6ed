//! A limiter with no keys.

use std::time::Duration;

use crate::{Algorithm, Builder, Clock, Decision, Keyed, Refund, Retune, TokenBucket};

/// One limit, shared between threads through `&self`. Its methods are [`Keyed`]'s without the key.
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
pub struct Limiter<A: Algorithm = TokenBucket>(pub(crate) Keyed<(), A>);

impl<A: Algorithm + Clone> Limiter<A> {
    /// A limiter on the system's clock.
    pub fn new(algorithm: A) -> Self {
        Builder::new(algorithm).unkeyed()
    }

    /// A limiter on a clock of your choice. [`Builder`] has the other settings.
    pub fn with_clock(algorithm: A, clock: impl Into<Clock>) -> Self {
        Builder::new(algorithm).clock(clock).unkeyed()
    }

    /// See [`Keyed::check`].
    #[inline(always)]
    pub fn check(&self) -> Decision {
        self.0.check(&())
    }

    /// See [`Keyed::check_cost`].
    #[inline(always)]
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

impl<A: Retune + Clone> Limiter<A> {
    /// See [`Keyed::set_algorithm`].
    pub fn set_algorithm(&self, algorithm: A) {
        self.0.set_algorithm(algorithm);
    }
}

impl Limiter<TokenBucket> {
    /// See [`Keyed::level`].
    pub fn level(&self) -> f64 {
        self.0.level(&())
    }
}
