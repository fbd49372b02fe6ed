//! The cache, and reading from it.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;

use checked_sync::{SpinGuard, SpinLock};
use clock::Time;
use crossbeam_utils::CachePadded;

use crate::budget::Budget;
use crate::builder::Settings;
use crate::listener::Departures;
use crate::shard::{Shard, Takings};
use crate::{Cause, Clock, RandomState, Statistics};

type PaddedShard<K, V> = CachePadded<SpinLock<Shard<K, V>>>;

/// A bounded map that threads share through `&self`, or in an `Arc`.
///
/// A read returns a clone of the value, which is made under a shard's lock, so store large values
/// in an `Arc`. A value's `Clone`, and a key's `Clone`, `Hash` and `Eq`, must not call the cache.
pub struct Cache<K, V, S = RandomState> {
    pub(crate) shards: Box<[PaddedShard<K, V>]>,
    pub(crate) hasher: S,
    pub(crate) budget: CachePadded<Budget>,
    /// Unset until something can expire, since the first reading of the system's clock is slow.
    pub(crate) clock: OnceLock<Clock>,
    pub(crate) settings: Settings<K, V>,
}

pub(crate) enum Lookup<V> {
    Hit(V),
    Miss,
    Expired,
}

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// Returns a clone of the value of `key`. Counts as an access, for eviction and for the time to
    /// idle.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.get_hashed(self.hasher.hash_one(key), key)
    }

    /// Returns a clone of the value of `key`. Does not count as an access, so the eviction order,
    /// the idle time and the statistics are unchanged.
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        self.look_at(key, V::clone)
    }

    /// Returns whether `key` has an unexpired value. Does not count as an access.
    #[doc(alias = "contains_key")]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.look_at(key, |_| ()).is_some()
    }

    /// Removes `key`, and returns whether it had a value. If the key is being loaded, the result of
    /// that load is not stored.
    #[doc(alias = "remove")]
    pub fn invalidate<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        let (hash, now, mut takings) = (self.hasher.hash_one(key), self.now(), self.takings());
        let mut shard = self.lock(hash);
        let slot = shard.entries.find(hash, key);
        takings.ended_load = shard.take_load(hash, |load| load.key.borrow() == key);
        let cause = slot.map(|slot| shard.remove(slot, Cause::Invalidated, now, &mut takings));
        shard.shrink();
        unlock(shard, &mut takings);
        cause == Some(Cause::Invalidated)
    }

    #[inline(always)]
    pub(crate) fn get_hashed<Q: Eq + ?Sized>(&self, hash: u64, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        let mut shard = self.lock(hash);
        let found = self.look_up(&mut shard, hash, key);
        match found {
            Lookup::Hit(_) => shard.hits += 1,
            Lookup::Miss | Lookup::Expired => shard.misses += 1,
        }
        let patrol = shard.count_call();
        drop(shard);
        if let Some(turn) = patrol {
            self.patrol(turn, &mut self.takings());
        }
        match found {
            Lookup::Hit(value) => return Some(value),
            Lookup::Miss => {}
            Lookup::Expired => self.remove_if_expired(hash, key),
        }
        None
    }

    /// The clock is read only if there is likely an entry, and something in its shard can expire.
    #[inline(always)]
    pub(crate) fn look_up<Q: Eq + ?Sized>(
        &self,
        shard: &mut Shard<K, V>,
        hash: u64,
        key: &Q,
    ) -> Lookup<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        let mut now = None;
        let found = if shard.deadlines.is_used() {
            // Reading the clock holds up all that follows, so it is done while the entry is
            // fetched.
            shard.entries.find_while(hash, key, || now = Some(self.now()))
        } else {
            shard.entries.find(hash, key)
        };
        let Some(slot) = found else {
            shard.expect(hash);
            return Lookup::Miss;
        };
        if let Some(now) = now {
            if shard.deadlines.has_expired(slot, now) {
                return Lookup::Expired;
            }
            shard.keep_awake(slot, now);
        }
        Lookup::Hit(shard.order.touch(&mut shard.entries, slot).clone())
    }

    #[cold]
    fn remove_if_expired<Q: Eq + ?Sized>(&self, hash: u64, key: &Q)
    where
        K: Borrow<Q>,
    {
        let (now, mut takings) = (self.now(), self.takings());
        let mut shard = self.lock(hash);
        if let Some(slot) = shard.entries.find(hash, key)
            && shard.deadlines.has_expired(slot, now)
        {
            shard.remove(slot, Cause::Expired, now, &mut takings);
        }
        unlock(shard, &mut takings);
    }

    fn look_at<Q: Hash + Eq + ?Sized, R>(&self, key: &Q, look: impl FnOnce(&V) -> R) -> Option<R>
    where
        K: Borrow<Q>,
    {
        let hash = self.hasher.hash_one(key);
        let shard = self.lock(hash);
        let slot = shard.entries.find(hash, key)?;
        let has_expired =
            shard.deadlines.is_used() && shard.deadlines.has_expired(slot, self.now());
        (!has_expired).then(|| look(shard.entries.value(slot)))
    }
}

impl<K, V, S> Cache<K, V, S> {
    /// Returns the maximum number of entries, or with a weigher their maximum total weight.
    pub fn capacity(&self) -> u64 {
        self.budget.capacity()
    }

    /// Returns the counts of hits, misses, loads and removals since the cache was built.
    pub fn statistics(&self) -> Statistics {
        self.shards.iter().fold(Statistics::default(), |sum, shard| sum + shard.lock().statistics())
    }

    /// Locks the shard that `hash` belongs to. The hash is mixed first, so that a hasher with weak
    /// high bits still uses every shard.
    #[inline(always)]
    pub(crate) fn lock(&self, hash: u64) -> SpinGuard<'_, Shard<K, V>> {
        let mixed = hash.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32;
        self.shards[((mixed * self.shards.len() as u64) >> 32) as usize].lock()
    }

    #[inline(always)]
    pub(crate) fn now(&self) -> Time {
        self.clock.get().map_or(Time::ZERO, Clock::now)
    }

    #[inline(always)]
    pub(crate) fn takings(&self) -> Takings<'_, K, V> {
        Takings {
            credit: self.budget.credit(),
            ended_load: None,
            departures: Departures::to(self.settings.listener.as_deref()),
        }
    }
}

/// Room is freed under the lock, so whoever visits every shard to gather some is sure to find it.
#[inline(always)]
pub(crate) fn unlock<K, V>(shard: SpinGuard<'_, Shard<K, V>>, takings: &mut Takings<'_, K, V>) {
    takings.credit.release();
    drop(shard);
}

impl<K, V, S> fmt::Debug for Cache<K, V, S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Cache({} of {} used)", self.budget.used(), self.capacity())
    }
}
