//! A separate sliding-window count for each key, in a sharded map with a cap on the number of keys.

use std::borrow::Borrow;
use std::hash::Hash;
use std::time::Duration;

use clock::Time;
use sharded_map::{ShardedMap, Sweeper};

use crate::key_window::KeyWindow;
use crate::{Buckets, Clock};

/// The cap on keys unless [`KeyedCounter::with_max_keys`] sets another.
pub const DEFAULT_MAX_KEYS: usize = 1 << 20;

/// The hit was not counted, because the key is new and the counter is at its cap on keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the counter is at its cap on keys, so a new key's hit was not counted")]
pub struct TooManyKeys;

impl Sweeper<KeyWindow> for Buckets {
    fn is_idle(&self, window: &KeyWindow, now: Time) -> bool {
        window.is_idle(self.len, self.index_at(now))
    }
}

/// Counts hits for each key. A key with no hits left in the window is idle. Each call removes a few
/// idle keys, so no background thread is needed.
///
/// A key takes memory only for the buckets in which it had hits. When the counter has its maximum
/// number of keys, a new key is refused: a live count is never dropped to make room.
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
    windows: ShardedMap<K, KeyWindow, Buckets>,
    buckets: Buckets,
    clock: Clock,
}

impl<K: Hash + Eq> KeyedCounter<K> {
    /// A counter on the system's clock, for up to [`DEFAULT_MAX_KEYS`] keys.
    pub fn new(buckets: Buckets) -> Self {
        Self::with_max_keys(buckets, DEFAULT_MAX_KEYS)
    }

    /// A counter on the system's clock, for up to `max_keys` keys.
    pub fn with_max_keys(buckets: Buckets, max_keys: usize) -> Self {
        Self::with_clock(buckets, Clock::system(), max_keys)
    }

    /// A counter on a clock of your choice, for up to `max_keys` keys.
    pub fn with_clock(buckets: Buckets, clock: impl Into<Clock>, max_keys: usize) -> Self {
        Self { windows: ShardedMap::new(max_keys, |_| buckets), buckets, clock: clock.into() }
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
        self.windows.with(key, &self.clock, |shard| {
            let now = self.buckets.index_at(shard.now());
            if let (Some(window), _) = shard.get_mut(key) {
                return Ok(window.add(self.buckets.len, now, hits));
            }
            shard.vacancy().ok_or(TooManyKeys)?.fill(key.to_owned(), KeyWindow::new(now, hits));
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
        self.read(key, |window, now| window.count(self.buckets.covering(span), now))
    }

    /// The key's mean hits per second over the whole window.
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
        self.read(key, |window, now| {
            window.to_window(self.buckets.len).into_series(self.buckets.len, now)
        })
    }

    /// The number of keys, including idle keys that have not been removed yet.
    pub fn len(&self) -> usize {
        self.windows.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.windows.is_empty()
    }

    /// Calls `query` with the key's window and the current bucket's index. An absent key gets an
    /// empty window, and is not added.
    fn read<Q: Hash + Eq + ?Sized, R>(&self, key: &Q, query: impl FnOnce(&KeyWindow, u64) -> R) -> R
    where
        K: Borrow<Q>,
    {
        self.windows.with(key, &self.clock, |shard| {
            let now = self.buckets.index_at(shard.now());
            query(shard.get_mut(key).0.unwrap_or(&mut KeyWindow::new(now, 0)), now)
        })
    }
}
