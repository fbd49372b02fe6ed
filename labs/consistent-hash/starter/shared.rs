//! The ring, for many threads.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, in a
//! form that the model checkers can see.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;

use crate::Ring;

/// A ring that threads share through `&self`.
pub struct SharedRing<N> {
    replace_with_your_fields: PhantomData<N>,
}

impl<N: AsRef<str> + Clone> SharedRing<N> {
    /// Shares `ring`.
    pub fn new(ring: Ring<N>) -> Self {
        todo!()
    }

    /// The node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: &str) -> Option<N> {
        todo!()
    }

    /// Makes all of `change` as one step. Readers go on meanwhile, and see the ring as it was.
    pub fn update(&self, change: impl FnOnce(&mut Ring<N>)) {
        todo!()
    }
}
