//! The builder for a limiter's optional settings: its clock, its cap on keys and its hook.

use std::fmt::{self, Debug};
use std::hash::Hash;

use crate::keyed::{DEFAULT_MAX_KEYS, Hook};
use crate::{Algorithm, Clock, Decision, Keyed, Limiter};

/// Builds a [`Keyed`] or a [`Limiter`].
///
/// ```
/// use ratelimit::{Builder, TokenBucket};
///
/// let limiter = Builder::new(TokenBucket::new("100/min".parse()?))
///     .max_keys(50_000)
///     .on_decision(|key, decision| {
///         if !decision.allowed {
///             eprintln!("refused {key:?}");
///         }
///     })
///     .keyed();
/// assert!(limiter.check("client").allowed);
/// # Ok::<(), ratelimit::ConfigError>(())
/// ```
#[must_use]
pub struct Builder<A> {
    algorithm: A,
    clock: Option<Clock>,
    max_keys: usize,
    hook: Option<Hook>,
}

impl<A: Algorithm + Clone> Builder<A> {
    /// Starts with the defaults: the system clock, [`DEFAULT_MAX_KEYS`] and no hook.
    pub fn new(algorithm: A) -> Self {
        Self { algorithm, clock: None, max_keys: DEFAULT_MAX_KEYS, hook: None }
    }

    /// Takes the time from another clock, such as `&ManualClock`.
    pub fn clock(self, clock: impl Into<Clock>) -> Self {
        Self { clock: Some(clock.into()), ..self }
    }

    /// Sets the most keys that can have a state of their own.
    ///
    /// At the cap, keys that have their whole quota back are dropped to make room. No other key is
    /// ever dropped. A new key that still finds no room shares an overflow bucket, chosen by its
    /// hash. There are a quarter as many buckets as the cap, but at least 65,536 and at most
    /// 1,048,576. Such a key may be refused because of others in its bucket, but it never gets
    /// more than its quota.
    ///
    /// A flood of new keys that uses about one whole quota per bucket drains them all. New keys
    /// then compete for the refill until the buckets recover. Keys that already have a state are
    /// not affected.
    pub fn max_keys(self, max_keys: usize) -> Self {
        Self { max_keys, ..self }
    }

    /// Calls `hook` with the key and the decision after each check, and once at the end of each
    /// wait. It runs on the caller's thread, outside all locks.
    pub fn on_decision(self, hook: impl Fn(&dyn Debug, &Decision) + Send + Sync + 'static) -> Self {
        Self { hook: Some(Box::new(hook)), ..self }
    }

    /// Builds a limiter with a separate state for each key.
    pub fn keyed<K: Hash + Eq>(self) -> Keyed<K, A> {
        Keyed::from_parts(self.algorithm, self.clock.unwrap_or_default(), self.max_keys, self.hook)
    }

    /// Builds a limiter with one state for all callers. Its hook is given `()` as the key.
    pub fn unkeyed(self) -> Limiter<A> {
        Limiter::from_parts(self.algorithm, self.clock.unwrap_or_default(), self.hook)
    }
}

impl<A: Debug> Debug for Builder<A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Builder");
        fields.field("algorithm", &self.algorithm).field("max_keys", &self.max_keys);
        fields.finish_non_exhaustive()
    }
}
