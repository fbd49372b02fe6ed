//! Reading a token bucket's level, with its fraction.

use std::borrow::Borrow;
use std::hash::Hash;

use crate::token_bucket::State;
use crate::{KeyRef, Keyed, Time, TokenBucket};

impl TokenBucket {
    /// The tokens in the bucket, with any fraction. This is for display: no decision rests on it.
    pub fn level(&self, state: &State, now: Time) -> f64 {
        let held = self.tokens(self.quota.burst()).saturating_sub(self.missing(state, now));
        held as f64 / self.tokens(1) as f64
    }
}

impl<K: Hash + Eq> Keyed<K, TokenBucket> {
    /// The tokens in the bucket of `key`, with any fraction.
    pub fn level<Q: KeyRef<K> + ?Sized>(&self, key: &Q) -> f64
    where
        K: Borrow<Q>,
    {
        self.read(key, |bucket, state, now, _| bucket.level(state, now))
    }
}
