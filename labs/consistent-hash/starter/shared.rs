//! A ring that can be changed while many threads read it.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, but
//! lets the model checkers (loom and shuttle) switch threads at each operation on them.
//! They cannot check a loop that spins until another thread has finished.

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

    /// Applies `change` atomically. Readers are not blocked while it runs, and see the old ring.
    /// If it panics, none of it is ever seen. Later updates may then panic too, on a poisoned lock.
    pub fn update(&self, change: impl FnOnce(&mut Ring<N>)) {
        todo!()
    }
}
