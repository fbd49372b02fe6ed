//! Reading how many tokens a token bucket holds, including any fraction of a token.

use std::borrow::Borrow;
use std::hash::Hash;

use crate::token_bucket::State;
use crate::{KeyRef, Keyed, Time, TokenBucket};

impl TokenBucket {
    /// The tokens in the bucket, including any fraction. This is meant for display: decisions use
    /// exact integers.
    pub fn available_tokens(&self, state: &State, now: Time) -> f64 {
        let held =
            self.refill_ticks(self.quota.burst()).saturating_sub(self.ticks_until_full(state, now));
        held as f64 / self.refill_ticks(1) as f64
    }
}

impl<K: Hash + Eq> Keyed<K, TokenBucket> {
    /// The tokens in the bucket of `key`, including any fraction.
    pub fn available_tokens<Q: KeyRef<K> + ?Sized>(&self, key: &Q) -> f64
    where
        K: Borrow<Q>,
    {
        self.read(key, |bucket, state, now, _| bucket.available_tokens(state, now))
    }
}
