//! The least that any exact structure with a state for each key has to do in a call.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::fast::RandomState;
use ratelimit::Clock;

use crate::input::Key;

/// A map that already has every key, and so needs no lock.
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

    /// Reads the clock, finds the key and makes one atomic write.
    #[inline(always)]
    pub fn touch(&self, key: &K) -> u64 {
        let now = self.clock.now().nanos();
        self.states[key].fetch_add(now, Relaxed)
    }
}
