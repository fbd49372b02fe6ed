//! Typed operations, whose results are stored as JSON.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use bytes::Bytes;
use idempotency::{Attempt, Done, Duplicates, Error, Failure, Key, Lease, LeaseError, Origin};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::Sleep;

use crate::{RedisStore, StoreError};

/// The most bytes of a result's JSON that are stored.
pub const MAX_RESULT_SIZE: usize = 4 << 20;

/// Why [`RedisIdempotency::run`] has no value.
pub type RunError<T, E> = LeaseError<Result<T, E>, E, StoreError>;

/// Operations that give a `T` or fail with an `E`, each run once for its key by all who share the store.
///
/// A result that is too large, or is not valid as a `T` or `E` any more, still keeps its operation from
/// running again. A retry then gets [`LeaseError::Unreadable`].
pub struct RedisIdempotency<T, E> {
    store: RedisStore,
    lease: Lease<Sleep>,
    results: PhantomData<fn() -> (T, E)>,
}

impl<T: Serialize + DeserializeOwned, E: Serialize + DeserializeOwned> RedisIdempotency<T, E> {
    /// With a lease of 30 s, and duplicates that wait.
    pub fn new(store: RedisStore) -> Self {
        Self { store, lease: Lease::new(tokio::time::sleep), results: PhantomData }
    }

    /// Sets how long a key stays claimed after its owner has died. The store makes it at least
    /// twice its deadline.
    #[must_use]
    pub fn lease(self, length: Duration) -> Self {
        Self { lease: self.lease.length(length), ..self }
    }

    /// Sets what becomes of a duplicate that arrives while the first is still running.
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
        let mut ours = None;
        let keep = &mut ours;
        let encoded = |attempt| async move {
            match operation(attempt).await {
                Ok(value) => Ok(encode(keep.insert(Ok(value)))),
                Err(Failure::Final(error)) => Ok(encode(keep.insert(Err(error)))),
                Err(Failure::Retryable(error)) => Err(error),
            }
        };
        let told = self.lease.run(&self.store, key, encoded).await;
        let result = |bytes: Bytes| {
            ours.or_else(|| serde_json::from_slice(&bytes).ok()).ok_or(LeaseError::Unreadable)
        };
        match told {
            Ok(Done { value, origin }) => answer(result(value)?, origin),
            Err(LeaseError::Plain(error)) => Err(error.into()),
            Err(LeaseError::Unavailable(error)) => Err(LeaseError::Unavailable(error)),
            Err(LeaseError::Unreadable) => Err(LeaseError::Unreadable),
            Err(LeaseError::Lost(value)) => Err(LeaseError::Lost(result(value)?)),
            Err(LeaseError::Unconfirmed(value, error)) => {
                Err(LeaseError::Unconfirmed(result(value)?, error))
            }
        }
    }
}

/// Empty if it cannot be stored.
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
