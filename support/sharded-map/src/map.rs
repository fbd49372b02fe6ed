//! The shards, the bound on their total, and whose turn it is to be swept.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use checked_sync::atomic::{AtomicUsize, Ordering::Relaxed};
use checked_sync::{CHECKING, RandomState, SpinLock};
use clock::{Clock, Time};
use crossbeam_utils::CachePadded;

use crate::Policy;
use crate::shard::{Shard, Sweep};

const MAX_SHARDS: usize = if CHECKING { 2 } else { 64 };
/// From the start of one pass over all shards to the start of the next, at least.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

type PaddedShard<K, V, P> = CachePadded<SpinLock<Shard<K, V, P>>>;

/// A map of at most `max_len` entries, behind many locks.
///
/// The policy, and a key's `Hash`, `Eq` and `Drop`, run under a lock and must not call the map.
pub struct ShardedMap<K, V, P> {
    shards: Box<[PaddedShard<K, V, P>]>,
    hasher: RandomState,
    max_len: usize,
    /// Written only when a key comes or goes.
    len: CachePadded<AtomicUsize>,
    schedule: CachePadded<Schedule>,
}

/// Only ever a hint of where and when to sweep. A stale value costs a step and changes no answer,
/// so these are std's atomics, which add no schedules to a model check.
#[derive(Default)]
struct Schedule {
    due: std::sync::atomic::AtomicU64,
    /// When the next pass may start. Zero until this one has taken a step.
    next_due: std::sync::atomic::AtomicU64,
    shard: std::sync::atomic::AtomicUsize,
}

impl<K: Hash + Eq, V, P: Policy<V>> ShardedMap<K, V, P> {
    /// An empty map. `policy` is called once for each shard, with the number of shards.
    pub fn new(max_len: usize, mut policy: impl FnMut(usize) -> P) -> Self {
        // A small map is one shard, and a newcomer's single step then sweeps all of it.
        let shards = (max_len / 16).clamp(1, MAX_SHARDS);
        Self {
            shards: (0..shards).map(|_| SpinLock::new(Shard::new(policy(shards))).into()).collect(),
            hasher: RandomState::default(),
            max_len,
            len: AtomicUsize::new(0).into(),
            schedule: CachePadded::default(),
        }
    }

    /// Runs `work` with the shard of `key` locked. Afterwards, it may take a step of the sweep.
    #[inline(always)]
    pub fn with<Q: Hash + ?Sized, R>(
        &self,
        key: &Q,
        clock: &Clock,
        work: impl FnOnce(&mut Locked<'_, K, V, P>) -> R,
    ) -> R {
        self.with_at(key, clock.now(), work)
    }

    /// Like [`with`](Self::with), for a caller that already has the time.
    #[inline(always)]
    pub fn with_at<Q: Hash + ?Sized, R>(
        &self,
        key: &Q,
        now: Time,
        work: impl FnOnce(&mut Locked<'_, K, V, P>) -> R,
    ) -> R {
        let hash = self.hasher.hash_one(key);
        let mut shard = self.shards[self.shard_of(hash)].lock();
        shard.now = shard.now.max(now);
        let result = work(&mut Locked { map: self, shard: &mut shard, hash, stamped: now });
        drop(shard);
        if now.nanos() >= self.schedule.due.load(Relaxed) {
            self.sweep_in_turn(now);
        }
        result
    }

    /// Shows `visit` each shard's policy, time and entries, with one shard locked at a time.
    pub fn for_each_shard(
        &self,
        now: Time,
        mut visit: impl FnMut(&mut P, Time, &mut dyn Iterator<Item = (&K, &mut V)>),
    ) {
        for shard in &self.shards {
            let shard = &mut *shard.lock();
            shard.now = shard.now.max(now);
            let mut entries = shard.table.iter_mut().map(|(key, value)| (&*key, value));
            visit(&mut shard.policy, shard.now, &mut entries);
        }
    }

    /// The last shard gets twice the keys of the first, and those between lie between. A table
    /// doubles when it fills, and equal shards would all do so together. Uneven ones take turns,
    /// so the memory for a key stays near its average at every size.
    #[inline]
    fn shard_of(&self, hash: u64) -> usize {
        // A table uses the hash's lowest bits and its top seven. As a fraction x, these 16 between
        // them go to x (4 - x) / 3, whose slope falls from 4/3 to 2/3.
        let x = (hash >> 32) & 0xffff;
        let scale = self.shards.len() as u64 * ((1 << 16) / 3);
        ((x * ((4 << 16) - x) * scale) >> 48) as usize
    }

    /// Any key's call sweeps any shard, so that one which gets no calls is still emptied.
    #[cold]
    fn sweep_in_turn(&self, now: Time) {
        let turn = self.schedule.shard.load(Relaxed);
        let Some(mut shard) = self.shards[turn].try_lock() else { return };
        shard.now = shard.now.max(now);
        if self.schedule.next_due.load(Relaxed) == 0 {
            self.schedule.next_due.store((now + SWEEP_INTERVAL).nanos(), Relaxed);
        }
        if self.sweep(&mut shard, Sweep::InTurn) {
            self.schedule.shard.store((turn + 1) % self.shards.len(), Relaxed);
            if turn + 1 == self.shards.len() {
                self.schedule.due.store(self.schedule.next_due.swap(0, Relaxed), Relaxed);
            }
        }
    }

    fn sweep(&self, shard: &mut Shard<K, V, P>, why: Sweep) -> bool {
        shard.sweep(why, &self.hasher, || _ = self.len.fetch_sub(1, Relaxed))
    }

    fn reserve(&self) -> bool {
        let one_more = |len| (len < self.max_len).then(|| len + 1);
        self.len.fetch_update(Relaxed, Relaxed, one_more).is_ok()
    }
}

impl<K, V, P> ShardedMap<K, V, P> {
    /// The number of entries, with those that are idle but not yet swept.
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

impl<K, V, P> fmt::Debug for ShardedMap<K, V, P> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "ShardedMap({} of {} entries)", self.len(), self.max_len)
    }
}

/// The locked shard of one key. Each method that takes a key must be given that one.
#[expect(missing_debug_implementations, reason = "it lives only for one closure's call")]
pub struct Locked<'a, K, V, P> {
    map: &'a ShardedMap<K, V, P>,
    shard: &'a mut Shard<K, V, P>,
    hash: u64,
    stamped: Time,
}

impl<'a, K: Hash + Eq, V, P: Policy<V>> Locked<'a, K, V, P> {
    /// The time of this call, or of an earlier call on this shard if that was later.
    #[inline]
    pub fn now(&self) -> Time {
        self.shard.now
    }

    /// How far [`now`](Self::now) is ahead of the clock that this call read.
    #[inline]
    pub fn lead(&self) -> Duration {
        self.shard.now.since(self.stamped)
    }

    /// The key's hash, under this map's random seed.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// This shard's policy.
    #[inline]
    pub fn policy(&mut self) -> &mut P {
        &mut self.shard.policy
    }

    /// The key's value if it has one, and this shard's policy.
    #[inline(always)]
    pub fn get_mut<Q: Eq + ?Sized>(&mut self, key: &Q) -> (Option<&mut V>, &mut P)
    where
        K: Borrow<Q>,
    {
        self.find_mut(|stored| stored.borrow() == key)
    }

    /// Like [`get_mut`](Self::get_mut), for a key that hashes as `K` does but is no borrow of it.
    #[inline(always)]
    pub fn find_mut(&mut self, is_key: impl Fn(&K) -> bool) -> (Option<&mut V>, &mut P) {
        let entry = self.shard.table.find_mut(self.hash, |entry| is_key(&entry.0));
        (entry.map(|(_, value)| value), &mut self.shard.policy)
    }

    /// Takes the key's entry out, if it has one.
    pub fn remove(&mut self, is_key: impl Fn(&K) -> bool) -> Option<V> {
        let entry = self.shard.table.find_entry(self.hash, |entry| is_key(&entry.0)).ok()?;
        self.map.len.fetch_sub(1, Relaxed);
        Some(entry.remove().0.1)
    }

    /// Room for the key, which is absent. A full map first tries to reclaim some.
    pub fn vacancy(&mut self) -> Option<Vacancy<'_, 'a, K, V, P>> {
        let map = self.map;
        if self.shard.table.len() == self.shard.table.capacity() {
            self.shard.make_room(&map.hasher, || _ = map.len.fetch_sub(1, Relaxed));
        }
        if !map.reserve() {
            map.sweep(self.shard, Sweep::ForRoom);
            if !map.reserve() {
                // The idle keys may be in other shards, so the sweep takes no rest.
                map.schedule.due.store(0, Relaxed);
                return None;
            }
        }
        Some(Vacancy { locked: self, filled: false })
    }
}

/// Room for one entry, which is given back if it is not filled.
#[expect(missing_debug_implementations, reason = "it lives only for one closure's call")]
pub struct Vacancy<'l, 'a, K, V, P> {
    locked: &'l mut Locked<'a, K, V, P>,
    filled: bool,
}

impl<K: Hash, V, P> Vacancy<'_, '_, K, V, P> {
    /// Stores the entry.
    pub fn fill(mut self, key: K, value: V) {
        let Locked { map, shard, hash, .. } = self.locked;
        shard.table.insert_unique(*hash, (key, value), |(key, _)| map.hasher.hash_one(key));
        self.filled = true;
    }
}

impl<K, V, P> Drop for Vacancy<'_, '_, K, V, P> {
    fn drop(&mut self) {
        if !self.filled {
            self.locked.map.len.fetch_sub(1, Relaxed);
        }
    }
}
