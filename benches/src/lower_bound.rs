//! A lower bound on the cost of a call to any structure that keeps exact state for each key, such
//! as a keyed rate limiter or hit counter.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use checked_sync::RandomState;
use ratelimit::Clock;

use crate::input::Key;

/// A map that is built with every key in advance, so it never inserts and needs no lock.
pub struct KnownKeys<K> {
    states: HashMap<K, AtomicU64, RandomState>,
    clock: Clock,
}

impl<K: Key> KnownKeys<K> {
    pub fn new(keys: &[K]) -> Self {
        let mut states = HashMap::default();
        keys.iter().for_each(|key| _ = states.entry(key.clone()).or_default());
        Self { states, clock: Clock::system() }
    }

    /// Does only the unavoidable work: it reads the clock, finds the key and makes one atomic
    /// write.
    #[inline(always)] // The cost of a function call would raise the bound.
    pub fn touch(&self, key: &K) -> u64 {
        let now = self.clock.now().nanos();
        self.states[key].fetch_add(now, Relaxed)
    }
}
