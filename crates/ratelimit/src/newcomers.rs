//! What a shard knows besides its keys: the algorithm, and the state of keys that it has no room for.
//!
//! At the cap, evicting a key would hand a throttled client fresh quota, admitting newcomers
//! unchecked would be no limit, and refusing them all would let a flood lock everyone out. So
//! newcomers share a fixed array of states, by hash. Sharing can only make a limit stricter.

use sharded_map::Policy;

use crate::{Algorithm, Time};

pub(crate) struct Rules<A: Algorithm> {
    pub(crate) algorithm: A,
    began: Time,
    /// Empty unless the cap has been reached lately.
    pub(crate) overflow: Vec<A::State>,
    overflow_len: usize,
}

impl<A: Algorithm> Rules<A> {
    pub(crate) fn new(algorithm: A, began: Time, max_keys: usize) -> Self {
        // Over 64 shards, this comes to a sixteenth of the cap, from 1,024 up to 65,536 states.
        let overflow_len = (max_keys / 1_024).clamp(16, 1_024);
        Self { algorithm, began, overflow: Vec::new(), overflow_len }
    }

    /// The state of a key that has none of its own. It is that of its overflow bucket if there is
    /// one, so that a key which was throttled there gains nothing when room comes free.
    #[inline(never)]
    pub(crate) fn inherited(&self, hash: u64) -> A::State {
        let shared = self.overflow.get(self.position(hash));
        shared.cloned().unwrap_or_else(|| self.algorithm.start(self.began))
    }

    pub(crate) fn store_shared(&mut self, hash: u64, state: A::State) {
        let position = self.position(hash);
        self.overflow.resize_with(self.overflow_len, || self.algorithm.start(self.began));
        self.overflow[position] = state;
    }

    pub(crate) fn position(&self, hash: u64) -> usize {
        hash as u32 as usize % self.overflow_len
    }
}

impl<A: Algorithm> Policy<A::State> for Rules<A> {
    #[inline]
    fn is_idle(&self, state: &A::State, now: Time) -> bool {
        self.algorithm.has_recovered(state, now)
    }

    fn after_sweep(&mut self, now: Time) {
        if self.overflow.iter().all(|state| self.is_idle(state, now)) {
            self.overflow = Vec::new();
        }
    }
}
