//! Running an operation once.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, in a
//! form that the model checkers can see.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;

use crate::{Clock, Done, Error, Failure, Key};

/// Operations that give a `T` or fail with an `E`, each run once for its key. Threads share it
/// through `&self`, and expired records leave with no thread to remove them.
pub struct Idempotency<T, E> {
    replace_with_your_fields: PhantomData<(T, E)>,
}

impl<T: Clone, E: Clone> Idempotency<T, E> {
    /// An empty store, which takes the time from `clock.now()`. A `Time` can be compared, and a
    /// `Duration` added to it.
    pub fn with_clock(clock: Clock) -> Self {
        todo!()
    }

    /// Runs `operation`, unless one has run for this key's scope and id. If one is running, waits.
    ///
    /// A success or a final failure is replayed for 24 hours after the operation ends. A retryable
    /// failure or a panic goes only to its own caller, and frees the key. Another fingerprint is
    /// `Error::Mismatch`.
    ///
    /// The lab has no caps, and no operation asks for its own key, so `InFlight`, `OwnKey`,
    /// `InvalidKey`, `ScopeFull` and `Full` are never returned.
    pub fn run(
        &self,
        key: Key<'_>,
        operation: impl FnOnce() -> Result<T, Failure<E>>,
    ) -> Result<Done<T>, Error<E>> {
        todo!()
    }

    /// The number of records that are kept, expired or not.
    pub fn len(&self) -> usize {
        todo!()
    }

    /// Whether no record is kept.
    pub fn is_empty(&self) -> bool {
        todo!()
    }
}
