//! The map itself: it picks a key's shard, enforces the cap on entries and schedules the sweep.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use checked_sync::atomic::{AtomicUsize, Ordering::Relaxed};
use checked_sync::{CHECKING, RandomState, SpinLock};
use clock::{Clock, Time};
use crossbeam_utils::CachePadded;

use crate::Sweeper;
use crate::shard::{Shard, SweepReason};

/// A model checker gets only two shards, which keeps the number of schedules small.
const MAX_SHARDS: usize = if CHECKING { 2 } else { 64 };
/// A small map gets fewer shards, so that each can expect at least this many entries.
const MIN_ENTRIES_PER_SHARD: usize = 16;
/// The least time from the start of one periodic sweep to the start of the next.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

/// Each shard has a cache line to itself, which avoids false sharing between their locks.
type PaddedShard<K, V, S> = CachePadded<SpinLock<Shard<K, V, S>>>;

/// A hash map of at most `max_len` entries, split into shards that each have their own lock.
///
/// The sweeper, and a key's `Hash`, `Eq` and `Drop`, run under a lock and must not call the map.
pub struct ShardedMap<K, V, S> {
    shards: Box<[PaddedShard<K, V, S>]>,
    hasher: RandomState,
    max_len: usize,
    /// The number of entries in all shards. Calls on existing keys never write to it.
    len: CachePadded<AtomicUsize>,
    schedule: CachePadded<Schedule>,
}

/// When the periodic sweep runs, and which shard it has reached.
///
/// A stale value here costs at most a wasted step, and changes no answer. So these are std's
/// atomics, which a model checker does not see and need not explore.
#[derive(Default)]
struct Schedule {
    /// From this time on, in nanoseconds, every call takes a step of the sweep.
    due: std::sync::atomic::AtomicU64,
    /// What `due` becomes when the current sweep ends. Zero until that sweep takes its first step.
    next_due: std::sync::atomic::AtomicU64,
    /// The index of the shard that is being swept.
    shard: std::sync::atomic::AtomicUsize,
}

impl<K: Hash + Eq, V, S: Sweeper<V>> ShardedMap<K, V, S> {
    /// Creates an empty map. `sweeper` is called once per shard, and is given the number of shards.
    pub fn new(max_len: usize, mut sweeper: impl FnMut(usize) -> S) -> Self {
        // A very small map has one shard. When it is full, one step of a sweep then covers all of it.
        let shards = (max_len / MIN_ENTRIES_PER_SHARD).clamp(1, MAX_SHARDS);
        Self {
            shards: (0..shards)
                .map(|_| SpinLock::new(Shard::new(sweeper(shards))).into())
                .collect(),
            hasher: RandomState::default(),
            max_len,
            len: AtomicUsize::new(0).into(),
            schedule: CachePadded::default(),
        }
    }

    /// Runs `work` with the shard of `key` locked. Then takes a step of the sweep, if one is due.
    // Inlining is forced here for the same reason as in `with_at`.
    #[inline(always)]
    pub fn with<Q: Hash + ?Sized, R>(
        &self,
        key: &Q,
        clock: &Clock,
        work: impl FnOnce(&mut Locked<'_, K, V, S>) -> R,
    ) -> R {
        self.with_at(key, clock.now(), work)
    }

    /// Like [`with`](Self::with), for a caller that already has the time.
    // Forced inlining lets the compiler skip any part of `work`'s result that the caller never
    // reads. For a rate limiter's check, that halves the instructions.
    #[inline(always)]
    pub fn with_at<Q: Hash + ?Sized, R>(
        &self,
        key: &Q,
        now: Time,
        work: impl FnOnce(&mut Locked<'_, K, V, S>) -> R,
    ) -> R {
        let hash = self.hasher.hash_one(key);
        let mut shard = self.shards[self.shard_of(hash)].lock();
        shard.now = shard.now.max(now);
        let result = work(&mut Locked { map: self, shard: &mut shard, hash, caller_time: now });
        drop(shard);
        if now.nanos() >= self.schedule.due.load(Relaxed) {
            self.periodic_sweep_step(now);
        }
        result
    }

    /// Calls `visit` with each shard's sweeper, time and entries. One shard is locked at a time.
    pub fn for_each_shard(
        &self,
        now: Time,
        mut visit: impl FnMut(&mut S, Time, &mut dyn Iterator<Item = (&K, &mut V)>),
    ) {
        for shard in &self.shards {
            let shard = &mut *shard.lock();
            shard.now = shard.now.max(now);
            let mut entries = shard.table.iter_mut().map(|(key, value)| (&*key, value));
            visit(&mut shard.sweeper, shard.now, &mut entries);
        }
    }

    /// The index of the shard for `hash`. The shards are uneven on purpose: their share of the
    /// keys rises steadily from the first to the last, which gets twice as many.
    ///
    /// A table doubles when it fills. Equal shards would all double together, and so would the
    /// memory per key. Uneven shards double at different times, which keeps it near its average.
    #[inline]
    fn shard_of(&self, hash: u64) -> usize {
        // hashbrown uses the lowest bits of the hash and the top seven, so take bits 32 to 47. Read
        // as a fraction x, they are mapped to x (4 - x) / 3 in 16-bit fixed point. That curve's
        // slope falls from 4/3 to 2/3, and the flatter it is, the more hashes land on one shard.
        let x = (hash >> 32) & 0xffff;
        let scale = self.shards.len() as u64 * ((1 << 16) / 3);
        ((x * ((4 << 16) - x) * scale) >> 48) as usize
    }

    /// Takes one step of the periodic sweep. It goes through the shards in order, whatever the
    /// caller's key, so that a shard which gets no calls is still emptied.
    #[cold]
    fn periodic_sweep_step(&self, now: Time) {
        let index = self.schedule.shard.load(Relaxed);
        let Some(mut shard) = self.shards[index].try_lock() else { return };
        shard.now = shard.now.max(now);
        if self.schedule.next_due.load(Relaxed) == 0 {
            self.schedule.next_due.store((now + SWEEP_INTERVAL).nanos(), Relaxed);
        }
        if self.sweep(&mut shard, SweepReason::Periodic) {
            self.schedule.shard.store((index + 1) % self.shards.len(), Relaxed);
            if index + 1 == self.shards.len() {
                self.schedule.due.store(self.schedule.next_due.swap(0, Relaxed), Relaxed);
            }
        }
    }

    /// Takes one step in `shard`, and returns whether it reached the end of that shard's table.
    fn sweep(&self, shard: &mut Shard<K, V, S>, reason: SweepReason) -> bool {
        shard.sweep(reason, &self.hasher, || _ = self.len.fetch_sub(1, Relaxed))
    }

    /// Counts one more entry, unless the map is at its cap. Returns whether there was room.
    fn reserve(&self) -> bool {
        let one_more = |len| (len < self.max_len).then(|| len + 1);
        self.len.fetch_update(Relaxed, Relaxed, one_more).is_ok()
    }
}

impl<K, V, S> ShardedMap<K, V, S> {
    /// The number of entries, including those that are idle but not yet swept.
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most entries that the map will hold.
    pub fn max_len(&self) -> usize {
        self.max_len
    }
}

impl<K, V, S> fmt::Debug for ShardedMap<K, V, S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "ShardedMap({} of {} entries)", self.len(), self.max_len)
    }
}

/// The locked shard of the key that was passed to [`ShardedMap::with`].
///
/// It keeps that key's hash, so any method that takes a key must be given the same key.
#[expect(missing_debug_implementations, reason = "it lives only for one closure's call")]
pub struct Locked<'a, K, V, S> {
    map: &'a ShardedMap<K, V, S>,
    shard: &'a mut Shard<K, V, S>,
    hash: u64,
    /// The time that the caller read, before it waited for the lock.
    caller_time: Time,
}

impl<'a, K: Hash + Eq, V, S: Sweeper<V>> Locked<'a, K, V, S> {
    /// The time of this call, or of an earlier call on this shard if that was later.
    #[inline]
    pub fn now(&self) -> Time {
        self.shard.now
    }

    /// How far the time that this call read is behind [`now`](Self::now). It is usually zero.
    #[inline]
    pub fn clock_lag(&self) -> Duration {
        self.shard.now.since(self.caller_time)
    }

    /// The key's hash, under this map's random seed.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// This shard's sweeper.
    #[inline]
    pub fn sweeper(&mut self) -> &mut S {
        &mut self.shard.sweeper
    }

    /// The key's value if it has one, and this shard's sweeper.
    #[inline]
    pub fn get_mut<Q: Eq + ?Sized>(&mut self, key: &Q) -> (Option<&mut V>, &mut S)
    where
        K: Borrow<Q>,
    {
        self.find_mut(|stored| stored.borrow() == key)
    }

    /// Like [`get_mut`](Self::get_mut), for a key that hashes like `K` but is not a borrowed form
    /// of it. `is_key` is asked whether a stored key is the one wanted.
    #[inline]
    pub fn find_mut(&mut self, is_key: impl Fn(&K) -> bool) -> (Option<&mut V>, &mut S) {
        let entry = self.shard.table.find_mut(self.hash, |entry| is_key(&entry.0));
        (entry.map(|(_, value)| value), &mut self.shard.sweeper)
    }

    /// Removes the entry whose key satisfies `is_key`, and returns its value.
    pub fn remove(&mut self, is_key: impl Fn(&K) -> bool) -> Option<V> {
        let entry = self.shard.table.find_entry(self.hash, |entry| is_key(&entry.0)).ok()?;
        self.map.len.fetch_sub(1, Relaxed);
        Some(entry.remove().0.1)
    }

    /// Reserves room for the key, which must not be in the map. At the cap, this first sweeps a
    /// part of the shard, and returns `None` if that frees nothing.
    pub fn vacancy(&mut self) -> Option<Vacancy<'_, 'a, K, V, S>> {
        let map = self.map;
        if self.shard.table.len() == self.shard.table.capacity() {
            self.shard.make_room(&map.hasher, || _ = map.len.fetch_sub(1, Relaxed));
        }
        if !map.reserve() {
            map.sweep(self.shard, SweepReason::MapFull);
            if !map.reserve() {
                // Other shards may hold idle keys, so make the periodic sweep due at once.
                map.schedule.due.store(0, Relaxed);
                return None;
            }
        }
        Some(Vacancy { locked: self, filled: false })
    }
}

/// Room that is reserved for one entry. Dropping it unfilled releases the room.
#[expect(missing_debug_implementations, reason = "it lives only for one closure's call")]
pub struct Vacancy<'l, 'a, K, V, S> {
    locked: &'l mut Locked<'a, K, V, S>,
    filled: bool,
}

impl<K: Hash, V, S> Vacancy<'_, '_, K, V, S> {
    /// Stores the entry.
    pub fn fill(mut self, key: K, value: V) {
        let Locked { map, shard, hash, .. } = self.locked;
        shard.table.insert_unique(*hash, (key, value), |(key, _)| map.hasher.hash_one(key));
        self.filled = true;
    }
}

impl<K, V, S> Drop for Vacancy<'_, '_, K, V, S> {
    fn drop(&mut self) {
        if !self.filled {
            self.locked.map.len.fetch_sub(1, Relaxed);
        }
    }
}
