//! Running an operation once per idempotency key, and replaying its result to retries.
//!
//! Take any lock or atomic from `checked_sync`, not from `std::sync`. It has the same types, but
//! lets the model checkers (loom and shuttle) switch threads at each operation on them.
//! They cannot check a loop that spins until another thread has finished.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;

use crate::{Clock, Done, Error, Failure, Key};

/// Runs each operation once per idempotency key. An operation returns a `T` or fails with an `E`.
/// Threads share it through `&self`.
///
/// There is no background thread, so ordinary calls must remove expired records, whatever their own
/// result. On average a call must not go through the records, and nothing but a record may be kept.
/// Tables need not shrink.
pub struct Idempotency<T, E> {
    replace_with_your_fields: PhantomData<(T, E)>,
}

impl<T: Clone, E: Clone> Idempotency<T, E> {
    /// An empty store, which takes the time from `clock.now()`. A `Time` can be compared, and a
    /// `Duration` added to it. The clock never goes back or nears `Time::MAX`, and only an operation
    /// can panic.
    pub fn with_clock(clock: Clock) -> Self {
        todo!()
    }

    /// Runs `operation`, unless one has run for this key's scope and id. If one is running, waits.
    /// A call never waits for another key's operation. Scopes and ids may contain any characters.
    ///
    /// A success or a final failure is replayed for exactly 24 hours from when it is stored. A
    /// retryable failure or a panic goes only to its own caller, and frees the key. Another
    /// fingerprint is `Error::Mismatch`.
    ///
    /// The lab has no limits on keys or records, and no operation asks for its own key, so
    /// `InFlight`, `OwnKey`, `InvalidKey`, `ScopeFull` and `Full` are never returned.
    pub fn run(
        &self,
        key: Key<'_>,
        operation: impl FnOnce() -> Result<T, Failure<E>>,
    ) -> Result<Done<T>, Error<E>> {
        todo!()
    }

    /// The number of stored records, including any that have expired but are not yet removed.
    /// An operation that is still running may be counted or not.
    pub fn len(&self) -> usize {
        todo!()
    }

    /// Whether no record is stored.
    pub fn is_empty(&self) -> bool {
        todo!()
    }
}
