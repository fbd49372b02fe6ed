//! A limiter's settings beyond its algorithm.

use std::fmt::{self, Debug};
use std::hash::Hash;

use checked_sync::Mutex;
use sharded_map::ShardedMap;

use crate::newcomers::Rules;
use crate::{Algorithm, Clock, Decision, Keyed, Limiter};

/// The cap on keys unless [`Builder::max_keys`] sets another.
pub const DEFAULT_MAX_KEYS: usize = 1 << 20;

pub(crate) type Hook = Box<dyn Fn(&dyn Debug, &Decision) + Send + Sync>;

/// Makes a [`Keyed`] or a [`Limiter`].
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
    /// The system's clock, [`DEFAULT_MAX_KEYS`] and no hook.
    pub fn new(algorithm: A) -> Self {
        Self { algorithm, clock: None, max_keys: DEFAULT_MAX_KEYS, hook: None }
    }

    /// Takes the time from another clock, such as `&ManualClock`.
    pub fn clock(self, clock: impl Into<Clock>) -> Self {
        Self { clock: Some(clock.into()), ..self }
    }

    /// Caps the keys that have a state of their own.
    ///
    /// At the cap, recovered keys are reclaimed first. No other key is ever dropped. Newcomers that
    /// find no room share overflow buckets by hash: a quarter as many as the cap, from 65,536 up to
    /// 1,048,576. They may be refused for what others in their bucket sent, but never get more than
    /// their quota. So a flood of about that many whole quotas drains every bucket, and newcomers
    /// then compete for the refill until the buckets have recovered. Known keys are not affected.
    pub fn max_keys(self, max_keys: usize) -> Self {
        Self { max_keys, ..self }
    }

    /// Calls `hook` with the key and the decision after each check, and once at the end of each
    /// wait. It runs on the caller's thread, outside all locks.
    pub fn on_decision(self, hook: impl Fn(&dyn Debug, &Decision) + Send + Sync + 'static) -> Self {
        Self { hook: Some(Box::new(hook)), ..self }
    }

    /// A limiter with a state for each key.
    pub fn keyed<K: Hash + Eq>(self) -> Keyed<K, A> {
        let Self { algorithm, clock, max_keys, hook } = self;
        let clock = clock.unwrap_or_default();
        let began = clock.now();
        let states = ShardedMap::new(max_keys, |shards| {
            Rules::new(algorithm.clone(), began, max_keys, shards)
        });
        Keyed { states, clock, hook, algorithm: Mutex::new(algorithm) }
    }

    /// A limiter with one state. Its hook is given `()` for a key.
    pub fn unkeyed(self) -> Limiter<A> {
        Limiter(self.max_keys(1).keyed())
    }
}

impl<A: Debug> Debug for Builder<A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Builder");
        fields.field("algorithm", &self.algorithm).field("max_keys", &self.max_keys);
        fields.finish_non_exhaustive()
    }
}
