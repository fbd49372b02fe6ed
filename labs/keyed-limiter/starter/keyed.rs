//! One algorithm, with a state for each key. Read `algorithm.rs` first.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`, and hash keys yourself only
//! with `checked_sync::RandomState`. The specs run under model checkers, which try many orders of
//! the threads, and can control and replay only those types. They cannot check a loop that
//! spins until another thread has finished.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::hash::Hash;
use std::marker::PhantomData;

use crate::{Algorithm, Clock, Decision};

/// A limit for each key, shared between threads through `&self`.
///
/// Keys must not all wait on one lock. Each check is atomic, and decides by the time at which it takes
/// effect, however long its thread was held up before that.
///
/// Keys that have their whole quota back must be removed during ordinary calls on any key, allowed or
/// refused, with no background thread. Their memory must be given back too. Most calls may look at only
/// a few keys, and none at more than a part of the map. Removing a key must never change an answer.
pub struct Keyed<K, A: Algorithm> {
    replace_with_your_fields: PhantomData<(K, A)>,
}

impl<K: Hash + Eq + Clone, A: Algorithm> Keyed<K, A> {
    /// A limiter with no keys, which takes the time from `clock.now()`. That never goes back, and
    /// in this lab neither a key nor the algorithm panics.
    pub fn with_clock(algorithm: A, clock: Clock) -> Self {
        todo!()
    }

    /// Decides on one request of cost 1 for `key`, and charges it if it is allowed.
    pub fn check(&self, key: &K) -> Decision {
        todo!()
    }

    /// The number of keys that have a state.
    pub fn len(&self) -> usize {
        todo!()
    }

    /// Whether no key has a state.
    pub fn is_empty(&self) -> bool {
        todo!()
    }
}
