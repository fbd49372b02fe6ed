//! Runs typed operations on a [`RedisStore`], and stores their results as JSON.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use bytes::Bytes;
use idempotency::{Attempt, Done, Duplicates, Error, Failure, Key, Lease, LeaseError, Origin};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::Sleep;

use crate::{RedisStore, StoreError};

/// The size in bytes of the largest result that is stored, measured as JSON.
pub const MAX_RESULT_SIZE: usize = 4 << 20;

/// Why [`RedisIdempotency::run`] has no value.
pub type RunError<T, E> = LeaseError<Result<T, E>, E, StoreError>;

/// Runs operations that return a `T` or fail with an `E`, each once per key across all the servers
/// that share the store.
///
/// If a result is too large to store, or no longer deserializes as a `T` or an `E`, its operation
/// still does not run again. A retry then gets [`LeaseError::Unreadable`].
pub struct RedisIdempotency<T, E> {
    store: RedisStore,
    lease: Lease<Sleep>,
    results: PhantomData<fn() -> (T, E)>,
}

impl<T: Serialize + DeserializeOwned, E: Serialize + DeserializeOwned> RedisIdempotency<T, E> {
    /// Uses `store` with the defaults: a lease of 30 s, and duplicates that wait for the first request.
    pub fn new(store: RedisStore) -> Self {
        Self { store, lease: Lease::new(tokio::time::sleep), results: PhantomData }
    }

    /// Sets the length of the lease, which is how long a key stays claimed after its owner has died.
    /// The store raises it to at least twice its own deadline.
    #[must_use]
    pub fn lease(self, length: Duration) -> Self {
        Self { lease: self.lease.length(length), ..self }
    }

    /// Sets what happens to a duplicate that arrives while the first request is still running.
    #[must_use]
    pub fn duplicates(self, duplicates: Duplicates) -> Self {
        Self { lease: self.lease.duplicates(duplicates), ..self }
    }

    /// Runs `operation`, unless one has run or is running for `key` on any server.
    ///
    /// If it panics or this future is dropped, the key is free when the lease ends.
    ///
    /// # Errors
    /// The operation's failure, or the reason that it was not run or not recorded.
    pub async fn run<'a, F: Future<Output = Result<T, Failure<E>>>>(
        &self,
        key: Key<'a>,
        operation: impl FnOnce(Attempt<'a>) -> F,
    ) -> Result<Done<T>, RunError<T, E>> {
        // If the operation runs here, its caller gets the original result and not a copy from JSON.
        let mut own_result = None;
        let slot = &mut own_result;
        let encoded = |attempt| async move {
            match operation(attempt).await {
                Ok(value) => Ok(encode(slot.insert(Ok(value)))),
                Err(Failure::Final(error)) => Ok(encode(slot.insert(Err(error)))),
                Err(Failure::Retryable(error)) => Err(error),
            }
        };
        match self.lease.run(&self.store, key, encoded).await {
            Ok(Done { value, origin }) => {
                let result = own_result.or_else(|| serde_json::from_slice(&value).ok());
                answer(result.ok_or(LeaseError::Unreadable)?, origin)
            }
            Err(error) => {
                Err(error.map_value(|_| own_result.expect("an error has a value only after a run")))
            }
        }
    }
}

/// The result as JSON, or no bytes if it is too large or cannot be serialized.
fn encode(result: &impl Serialize) -> Bytes {
    serde_json::to_vec(result)
        .ok()
        .filter(|json| json.len() <= MAX_RESULT_SIZE)
        .unwrap_or_default()
        .into()
}

fn answer<T, E>(result: Result<T, E>, origin: Origin) -> Result<Done<T>, RunError<T, E>> {
    result.map(|value| Done { value, origin }).map_err(|error| Error::Final(error, origin).into())
}

impl<T, E> fmt::Debug for RedisIdempotency<T, E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("RedisIdempotency").field(&self.store).field(&self.lease).finish()
    }
}
