//! A counter for each key.

use std::borrow::Borrow;
use std::hash::Hash;
use std::time::Duration;

use clock::Time;
use sharded_map::{ShardedMap, Sweeper};

use crate::tally::Tally;
use crate::{Buckets, Clock};

/// The cap on keys unless [`KeyedCounter::with_max_keys`] sets another.
pub const DEFAULT_MAX_KEYS: usize = 1 << 20;

/// The hit was not counted, because the key is new and the counter is at its cap on keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the counter is at its cap on keys, so a new key's hit was not counted")]
pub struct TooManyKeys;

impl Sweeper<Tally> for Buckets {
    fn is_idle(&self, tally: &Tally, now: Time) -> bool {
        tally.is_idle(self.len, self.number(now))
    }
}

/// Counts hits for each key. A key with no hit left in the window is swept by ordinary calls.
///
/// A key takes memory only for the buckets in which it had hits. At the cap, a new key is refused:
/// no count is ever dropped to make room.
///
/// ```
/// use std::time::Duration;
/// use hitcounter::{Buckets, KeyedCounter};
///
/// let views = KeyedCounter::new(Buckets::new(Duration::from_secs(300), Duration::from_secs(1))?);
/// views.hit("/home")?;
/// assert_eq!(views.hit("/home")?, 2);
/// assert_eq!(views.count("/about"), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct KeyedCounter<K> {
    tallies: ShardedMap<K, Tally, Buckets>,
    buckets: Buckets,
    clock: Clock,
}

impl<K: Hash + Eq> KeyedCounter<K> {
    /// A counter on the system's clock, for up to [`DEFAULT_MAX_KEYS`].
    pub fn new(buckets: Buckets) -> Self {
        Self::with_max_keys(buckets, DEFAULT_MAX_KEYS)
    }

    /// A counter on the system's clock, for up to `max_keys`.
    pub fn with_max_keys(buckets: Buckets, max_keys: usize) -> Self {
        Self::with_clock(buckets, Clock::system(), max_keys)
    }

    /// A counter on a clock of your choice, for up to `max_keys`.
    pub fn with_clock(buckets: Buckets, clock: impl Into<Clock>, max_keys: usize) -> Self {
        Self { tallies: ShardedMap::new(max_keys, |_| buckets), buckets, clock: clock.into() }
    }

    /// Records one hit now, and returns the key's count.
    ///
    /// # Errors
    /// If the key is new and there is no room for it.
    #[inline]
    pub fn hit<Q: Hash + Eq + ToOwned<Owned = K> + ?Sized>(
        &self,
        key: &Q,
    ) -> Result<u64, TooManyKeys>
    where
        K: Borrow<Q>,
    {
        self.add(key, 1)
    }

    /// Records several hits now, and returns the key's count.
    ///
    /// # Errors
    /// If the key is new and there is no room for it.
    #[inline]
    pub fn add<Q: Hash + Eq + ToOwned<Owned = K> + ?Sized>(
        &self,
        key: &Q,
        hits: u64,
    ) -> Result<u64, TooManyKeys>
    where
        K: Borrow<Q>,
    {
        self.tallies.with(key, &self.clock, |shard| {
            let (len, now) = (self.buckets.len, self.buckets.number(shard.now()));
            if let (Some(tally), _) = shard.get_mut(key) {
                return Ok(tally.add(len, now, hits));
            }
            shard.vacancy().ok_or(TooManyKeys)?.fill(key.to_owned(), Tally::new(now, hits));
            Ok(hits)
        })
    }

    /// The key's hits in the window.
    pub fn count<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> u64
    where
        K: Borrow<Q>,
    {
        self.count_last(key, Duration::MAX)
    }

    /// The key's hits in the last `span`, rounded up to whole buckets and at most the window.
    pub fn count_last<Q: Hash + Eq + ?Sized>(&self, key: &Q, span: Duration) -> u64
    where
        K: Borrow<Q>,
    {
        self.read(key, |tally, now| tally.count(self.buckets.covering(span), now))
    }

    /// The key's mean hits a second over the whole window.
    pub fn rate<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> f64
    where
        K: Borrow<Q>,
    {
        self.buckets.rate(self.count(key))
    }

    /// The key's hits in each bucket of the window, oldest first.
    pub fn series<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> impl Iterator<Item = u64> + use<K, Q>
    where
        K: Borrow<Q>,
    {
        self.read(key, |tally, now| {
            tally.to_window(self.buckets.len).into_series(self.buckets.len, now)
        })
    }

    /// The number of keys, with those that are idle but not yet swept.
    pub fn len(&self) -> usize {
        self.tallies.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.tallies.is_empty()
    }

    fn read<Q: Hash + Eq + ?Sized, R>(&self, key: &Q, look: impl FnOnce(&Tally, u64) -> R) -> R
    where
        K: Borrow<Q>,
    {
        self.tallies.with(key, &self.clock, |shard| {
            let now = self.buckets.number(shard.now());
            look(shard.get_mut(key).0.unwrap_or(&mut Tally::new(now, 0)), now)
        })
    }
}
