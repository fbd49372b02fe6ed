//! What each shard of a keyed limiter holds besides its keys: a copy of the algorithm, and the
//! overflow buckets for new keys that arrive when the limiter is at its cap on keys.
//!
//! At the cap, the simple choices are all bad. Evicting a key gives a throttled client fresh quota.
//! Admitting new keys unchecked is no limit at all. Refusing them lets a flood lock everyone out.
//! So new keys share a fixed array of states, chosen by hash. Sharing only makes a limit stricter.

use std::time::Duration;

use checked_sync::CHECKING;
use sharded_map::Sweeper;

use crate::{Algorithm, Reconfigure, Time};

/// The fewest overflow buckets in all shards together. A model checker gets few, to stay quick.
const MIN_OVERFLOW: usize = if CHECKING { 16 } else { 1 << 16 };
/// The most overflow buckets in all shards together.
const MAX_OVERFLOW: usize = 1 << 20;
/// How long the overflow buckets are kept after they have all recovered. Without this wait, a flood
/// of keys that recover quickly would free and allocate them over and over.
const KEEP_OVERFLOW_FOR: Duration = Duration::from_secs(1);

/// The data that is kept under one shard's lock, beside that shard's keys.
pub(crate) struct ShardData<A: Algorithm> {
    pub(crate) algorithm: A,
    /// How many times the algorithm has been changed. A grant from an older version is not refunded.
    pub(crate) version: u32,
    /// The state of a key that has made no request.
    fresh: A::State,
    /// The overflow buckets. Empty unless the cap has been reached recently.
    pub(crate) overflow: Vec<A::State>,
    /// How many overflow buckets this shard has while they are allocated.
    overflow_len: usize,
    /// The time by which every overflow bucket will have its whole quota back.
    overflow_recovers: Time,
}

impl<A: Algorithm> ShardData<A> {
    pub(crate) fn new(algorithm: A, began: Time, max_keys: usize, shards: usize) -> Self {
        let overflow_len = (max_keys / 4).clamp(MIN_OVERFLOW, MAX_OVERFLOW) / shards;
        let fresh = algorithm.start(began);
        Self {
            algorithm,
            version: 0,
            fresh,
            overflow: Vec::new(),
            overflow_len,
            overflow_recovers: began,
        }
    }

    /// The state to use for a key that is not in the map: a copy of its overflow bucket if those
    /// exist, and otherwise a fresh state. So a key that was throttled in an overflow bucket stays
    /// throttled when it gets an entry of its own.
    #[inline(never)]
    pub(crate) fn state_for_new_key(&self, hash: u64) -> A::State {
        self.overflow.get(self.overflow_index(hash)).unwrap_or(&self.fresh).clone()
    }

    /// Stores `state` in the overflow bucket for `hash`, allocating the buckets if necessary.
    pub(crate) fn store_in_overflow(&mut self, hash: u64, state: A::State, now: Time) {
        self.overflow_recovers = self.overflow_recovers.max(self.recovery_time(&state, now));
        let index = self.overflow_index(hash);
        self.overflow.resize_with(self.overflow_len, || self.fresh.clone());
        self.overflow[index] = state;
    }

    /// The index of the overflow bucket for `hash`. It uses the low half of the hash, because the
    /// high half chose the shard.
    pub(crate) fn overflow_index(&self, hash: u64) -> usize {
        hash as u32 as usize % self.overflow_len
    }

    /// Replaces the algorithm, and converts every state to it: those of the shard's `keys`, the
    /// overflow buckets and the fresh state.
    pub(crate) fn set_algorithm<'a>(
        &mut self,
        algorithm: A,
        now: Time,
        keys: impl Iterator<Item = &'a mut A::State>,
    ) where
        A: Reconfigure<State: 'a>,
    {
        let old = std::mem::replace(&mut self.algorithm, algorithm);
        let migrate = |state: &mut A::State| self.algorithm.migrate_state(&old, state, now);
        keys.for_each(migrate);
        self.overflow.iter_mut().chain([&mut self.fresh]).for_each(migrate);
        let recoveries = self.overflow.iter().map(|state| self.recovery_time(state, now));
        self.overflow_recovers = recoveries.max().unwrap_or(now);
        self.version = self.version.wrapping_add(1);
    }

    /// The time at which `state` will have its whole quota back.
    fn recovery_time(&self, state: &A::State, now: Time) -> Time {
        now + self.algorithm.decide(state, now, 0).reset_after
    }
}

impl<A: Algorithm> Sweeper<A::State> for ShardData<A> {
    #[inline]
    fn is_idle(&self, state: &A::State, now: Time) -> bool {
        self.algorithm.has_recovered(state, now)
    }

    fn after_sweep(&mut self, now: Time) {
        if now.since(self.overflow_recovers) >= KEEP_OVERFLOW_FOR {
            self.overflow = Vec::new();
        }
    }
}
