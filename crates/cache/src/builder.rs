//! The builder, which collects and checks the settings of a cache.

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use checked_sync::{CHECKING, SpinLock};

use crate::budget::Budget;
use crate::lifetime::Lifetime;
use crate::listener::Listener;
use crate::shard::Shard;
use crate::{Cache, Cause, Clock, ConfigError, Policy, RandomState};

/// By default there is one shard per this many entries, since a policy needs that many to choose
/// well.
const ENTRIES_PER_SHARD: u64 = 128;
const MAX_DEFAULT_SHARDS: u64 = if CHECKING { 2 } else { 64 };
/// The default for a cache with a weigher is lower, because its entries may be few and heavy.
const MAX_WEIGHED_SHARDS: u64 = if CHECKING { 2 } else { 16 };

type Measure<K, V, T> = Box<dyn Fn(&K, &V) -> T + Send + Sync>;

/// What a cache needs of its settings while it runs.
pub(crate) struct Settings<K, V> {
    pub(crate) weigher: Option<Measure<K, V, u64>>,
    pub(crate) expire_after: Option<Measure<K, V, Duration>>,
    pub(crate) listener: Option<Box<Listener<K, V>>>,
    pub(crate) time_to_live: Lifetime,
}

/// Makes a [`Cache`]. Only the [`capacity`](Self::capacity) must be set.
#[must_use]
pub struct Builder<K, V, S = RandomState> {
    settings: Settings<K, V>,
    capacity: Option<u64>,
    time_to_idle: Lifetime,
    policy: Policy,
    shards: Option<usize>,
    clock: Option<Clock>,
    hasher: S,
}

impl<K, V> Cache<K, V> {
    /// Returns a [`Builder`], to create a cache with expiry, weights, a listener or another policy.
    pub fn builder() -> Builder<K, V> {
        Builder {
            settings: Settings {
                weigher: None,
                expire_after: None,
                listener: None,
                time_to_live: Lifetime::ENDLESS,
            },
            capacity: None,
            time_to_idle: Lifetime::ENDLESS,
            policy: Policy::default(),
            shards: None,
            clock: None,
            hasher: RandomState::default(),
        }
    }

    /// A cache of at most `capacity` entries, with the other settings at their defaults.
    pub fn new(capacity: u64) -> Self {
        Self::builder().capacity(capacity).build().expect("the defaults are valid")
    }

    /// Creates a cache that never evicts. Use it only if you control the set of keys: keys that
    /// clients choose could fill your memory.
    pub fn unbounded() -> Self {
        Self::new(u64::MAX)
    }
}

impl<K, V, S> Builder<K, V, S> {
    /// Sets the maximum number of entries in the whole cache, or with a [`weigher`](Self::weigher)
    /// their maximum total weight. Memory is allocated as entries are added, not in advance.
    pub fn capacity(self, capacity: u64) -> Self {
        Self { capacity: Some(capacity), ..self }
    }

    /// Gives each entry a weight, such as its size in bytes. A weight of 0 counts as 1.
    pub fn weigher(mut self, weigher: impl Fn(&K, &V) -> u64 + Send + Sync + 'static) -> Self {
        self.settings.weigher = Some(Box::new(weigher));
        self
    }

    /// Sets the time to live (TTL): an entry expires this long after it was last put or loaded.
    #[doc(alias = "ttl")]
    pub fn time_to_live(mut self, lifetime: Duration) -> Self {
        self.settings.time_to_live = lifetime.into();
        self
    }

    /// Sets the time to idle: an entry expires this long after its last access, unless its TTL ends
    /// first.
    pub fn time_to_idle(self, idle: Duration) -> Self {
        Self { time_to_idle: idle.into(), ..self }
    }

    /// Gives each entry its own TTL, which `lifetime` computes when the entry is put or loaded. If
    /// [`time_to_live`](Self::time_to_live) is also set, the shorter of the two applies.
    pub fn expire_after(
        mut self,
        lifetime: impl Fn(&K, &V) -> Duration + Send + Sync + 'static,
    ) -> Self {
        self.settings.expire_after = Some(Box::new(lifetime));
        self
    }

    /// Sets a removal listener, which is called exactly once for every entry that is removed, with
    /// the cause.
    ///
    /// It runs on the thread whose call removed the entry, before that call returns and outside all
    /// locks, so it may call the cache. Other threads carry on meanwhile: they may miss on the key,
    /// or report a newer value of it to the listener first. So a write-back cache should version
    /// its values.
    ///
    /// ```
    /// use cache::{Cache, Cause};
    ///
    /// let (to_disk, written) = std::sync::mpsc::channel();
    /// let write_back = move |key, value, cause| {
    ///     if !matches!(cause, Cause::Replaced | Cause::Invalidated) {
    ///         to_disk.send((key, value)).unwrap();
    ///     }
    /// };
    /// let pages = Cache::builder().capacity(100).listener(write_back).build()?;
    /// pages.put(1, "draft");
    /// pages.put(1, "final");
    /// pages.drain();
    /// assert_eq!(Vec::from_iter(written.try_iter()), [(1, "final")]);
    /// # Ok::<(), cache::ConfigError>(())
    /// ```
    pub fn listener(mut self, listener: impl Fn(K, V, Cause) + Send + Sync + 'static) -> Self {
        self.settings.listener = Some(Box::new(listener));
        self
    }

    /// Sets the eviction policy. The default is [`Policy::Adaptive`].
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Sets the number of shards. Each has its own lock and its own eviction order.
    ///
    /// By default there is one shard per 128 of the capacity, up to 64, or up to 16 with a weigher.
    /// [`Cache::resize`] does not change the number.
    pub fn shards(self, shards: usize) -> Self {
        Self { shards: Some(shards), ..self }
    }

    /// Takes the time from another clock, such as `&ManualClock`.
    pub fn clock(self, clock: impl Into<Clock>) -> Self {
        Self { clock: Some(clock.into()), ..self }
    }

    /// Sets the hasher for keys. The default is [`RandomState`], which is seeded at random.
    pub fn hasher<T>(self, hasher: T) -> Builder<K, V, T> {
        let Self { settings, capacity, time_to_idle, policy, shards, clock, .. } = self;
        Builder { settings, capacity, time_to_idle, policy, shards, clock, hasher }
    }

    /// Creates the cache.
    ///
    /// # Errors
    /// If no capacity was set, an expiry time is zero, or the number of shards is out of range.
    pub fn build(self) -> Result<Cache<K, V, S>, ConfigError> {
        let Self { settings, time_to_idle, policy, hasher, .. } = self;
        let capacity = self.capacity.ok_or(ConfigError::NoCapacity)?;
        let most = if settings.weigher.is_some() { MAX_WEIGHED_SHARDS } else { MAX_DEFAULT_SHARDS };
        let shards = self.shards.unwrap_or((capacity / ENTRIES_PER_SHARD).clamp(1, most) as usize);
        if !(1..=4_096).contains(&shards) {
            return Err(ConfigError::Shards);
        }
        let shortest = settings.time_to_live.min(time_to_idle);
        if shortest == Lifetime::NONE {
            return Err(ConfigError::NoLifetime);
        }
        let expires = shortest < Lifetime::ENDLESS || settings.expire_after.is_some();
        let clock = self.clock.or_else(|| expires.then(Clock::system));
        Ok(Cache {
            shards: (0..shards)
                .map(|index| SpinLock::new(Shard::new(index, policy, time_to_idle)).into())
                .collect(),
            hasher,
            budget: Budget::new(capacity, shards).into(),
            clock: clock.map_or_else(OnceLock::new, OnceLock::from),
            settings,
        })
    }
}

impl<K, V, S> fmt::Debug for Builder<K, V, S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Builder");
        fields
            .field("capacity", &self.capacity)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
