//! One algorithm, with a state for each key.
//!
//! Keys are spread by hash over shards, each with its own lock. A whole check happens under that
//! lock, so racing first uses make one state, and a sweep cannot slip in between. A timer for each
//! key would cost more than the key; instead, a caller now and then sweeps one shard.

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
    began: Time,
    hasher: RandomState,
    shards: Vec<Mutex<HashMap<K, A::State>>>,
    next_sweep: AtomicU64,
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
        // Read under the lock, so that no call comes after a sweep with a time from before it.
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

    /// Shards take turns, so that one which gets no calls is still emptied.
    fn sweep_if_due(&self) {
        let (now, due) = (self.clock.now(), self.next_sweep.load(Relaxed));
        let next = now.nanos() + NANOS_BETWEEN_SWEEPS;
        // Of the callers that find it due, only one wins the exchange.
        if now.nanos() < due
            || self.next_sweep.compare_exchange(due, next, Relaxed, Relaxed).is_err()
        {
            return;
        }
        let turn = self.sweeps.fetch_add(1, Relaxed) as usize % SHARDS;
        let mut states = self.shards[turn].lock().unwrap();
        // Only a key that is as good as new can be forgotten without changing an answer.
        states.retain(|_, state| !self.algorithm.has_recovered(state, now));
        let room = states.len() * 2;
        states.shrink_to(room);
    }
}
