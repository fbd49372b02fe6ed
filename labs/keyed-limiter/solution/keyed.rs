//! A rate limiter with a separate state for each key.
//!
//! Keys are spread by hash over shards, each with its own lock (lock striping). A whole check happens
//! under that lock. So two threads that meet a new key at once create only one state, and a key
//! cannot be removed in the middle of a check.
//!
//! A timer for each key would take more memory than the key's state. Instead, now and then a caller
//! sweeps one shard, which means that it removes the shard's idle keys.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};
use checked_sync::{Mutex, RandomState};

use crate::{Algorithm, Clock, Decision, Time};

const SHARDS: usize = 16;
const NANOS_BETWEEN_SWEEPS: u64 = 100_000_000;

/// A limit for each key, shared between threads through `&self`.
pub struct Keyed<K, A: Algorithm> {
    algorithm: A,
    clock: Clock,
    /// When the limiter was created, which the algorithm needs to make a new key's state.
    began: Time,
    hasher: RandomState,
    shards: Vec<Mutex<HashMap<K, A::State>>>,
    /// When the next sweep is due, in nanoseconds.
    next_sweep: AtomicU64,
    /// How many sweeps there have been, which picks the shard for the next one.
    sweeps: AtomicU64,
}

impl<K: Hash + Eq + Clone, A: Algorithm> Keyed<K, A> {
    /// A limiter with no keys, which takes the time from `clock.now()`.
    pub fn with_clock(algorithm: A, clock: Clock) -> Self {
        Self {
            algorithm,
            began: clock.now(),
            clock,
            hasher: RandomState::default(),
            shards: (0..SHARDS).map(|_| Mutex::new(HashMap::new())).collect(),
            next_sweep: AtomicU64::new(0),
            sweeps: AtomicU64::new(0),
        }
    }

    /// Decides on one request of cost 1 for `key`, and charges it if it is allowed.
    pub fn check(&self, key: &K) -> Decision {
        self.sweep_if_due();
        let mut states = self.shards[self.hasher.hash_one(key) as usize % SHARDS].lock().unwrap();
        // Read the clock under the lock. With an earlier reading, this call could find its key
        // swept at a time when the key had not yet recovered, and gain quota.
        let now = self.clock.now();
        let state = states.entry(key.clone()).or_insert_with(|| self.algorithm.start(self.began));
        self.algorithm.check(state, now, 1)
    }

    /// The number of keys that have a state.
    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.lock().unwrap().len()).sum()
    }

    /// Whether no key has a state.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Sweeps one shard, if a sweep is due. Shards are taken round-robin, whatever the caller's key,
    /// so that a shard which gets no calls is still emptied.
    fn sweep_if_due(&self) {
        let due = self.next_sweep.load(Relaxed);
        let now = self.clock.now();
        let next = now.nanos() + NANOS_BETWEEN_SWEEPS;
        // If several callers find the sweep due, only the one whose compare-and-swap succeeds does it.
        if now.nanos() < due
            || self.next_sweep.compare_exchange(due, next, Relaxed, Relaxed).is_err()
        {
            return;
        }
        let index = self.sweeps.fetch_add(1, Relaxed) as usize % SHARDS;
        let mut states = self.shards[index].lock().unwrap();
        // Only a key that has its whole quota back can be removed without changing an answer.
        states.retain(|_, state| !self.algorithm.has_recovered(state, now));
        // `retain` frees no memory, so shrink the table, leaving room for it to double.
        let room = states.len() * 2;
        states.shrink_to(room);
    }
}
