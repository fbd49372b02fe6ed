//! What a shard knows besides its keys: the algorithm, and the state of keys that it has no room for.
//!
//! At the cap, evicting a key would hand a throttled client fresh quota, admitting newcomers
//! unchecked would be no limit, and refusing them all would let a flood lock everyone out. So
//! newcomers share a fixed array of states, by hash. Sharing can only make a limit stricter.

use std::time::Duration;

use checked_sync::CHECKING;
use sharded_map::Policy;

use crate::{Algorithm, Retune, Time};

const MIN_OVERFLOW: usize = if CHECKING { 16 } else { 1 << 16 };
const MAX_OVERFLOW: usize = 1 << 20;
/// So that a flood of quickly recovering keys does not free and allocate the array over and over.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) struct Rules<A: Algorithm> {
    pub(crate) algorithm: A,
    /// How many times the algorithm has been changed.
    pub(crate) version: u32,
    /// The state of a key that has made no request.
    fresh: A::State,
    /// Empty unless the cap has been reached lately.
    pub(crate) overflow: Vec<A::State>,
    overflow_len: usize,
    overflow_recovers: Time,
}

impl<A: Algorithm> Rules<A> {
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

    /// The state of a key that has none of its own. It is that of its overflow bucket if there is
    /// one, so that a key which was throttled there gains nothing when room comes free.
    #[inline(never)]
    pub(crate) fn inherited(&self, hash: u64) -> A::State {
        self.overflow.get(self.position(hash)).unwrap_or(&self.fresh).clone()
    }

    pub(crate) fn store_shared(&mut self, hash: u64, state: A::State, now: Time) {
        self.overflow_recovers = self.overflow_recovers.max(self.recovery_of(&state, now));
        let position = self.position(hash);
        self.overflow.resize_with(self.overflow_len, || self.fresh.clone());
        self.overflow[position] = state;
    }

    /// A fast hash's low bits are not even enough for this, so all of them are stirred in.
    pub(crate) fn position(&self, hash: u64) -> usize {
        let stirred = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (stirred >> 32) as usize % self.overflow_len
    }

    /// Changes the algorithm, and carries over its own states and those of the shard's keys.
    pub(crate) fn change<'a>(
        &mut self,
        algorithm: A,
        now: Time,
        keys: impl Iterator<Item = &'a mut A::State>,
    ) where
        A: Retune<State: 'a>,
    {
        let old = std::mem::replace(&mut self.algorithm, algorithm);
        let retune = |state: &mut A::State| self.algorithm.retune(&old, state, now);
        keys.for_each(retune);
        self.overflow.iter_mut().chain([&mut self.fresh]).for_each(retune);
        let recoveries = self.overflow.iter().map(|state| self.recovery_of(state, now));
        self.overflow_recovers = recoveries.max().unwrap_or(now);
        self.version = self.version.wrapping_add(1);
    }

    fn recovery_of(&self, state: &A::State, now: Time) -> Time {
        now + self.algorithm.decide(state, now, 0).reset_after
    }
}

impl<A: Algorithm> Policy<A::State> for Rules<A> {
    #[inline]
    fn is_idle(&self, state: &A::State, now: Time) -> bool {
        self.algorithm.has_recovered(state, now)
    }

    fn after_sweep(&mut self, now: Time) {
        if now.since(self.overflow_recovers) >= LINGER {
            self.overflow = Vec::new();
        }
    }
}
