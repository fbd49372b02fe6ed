//! Runs an operation once per key, on a store that other processes share.
//!
//! **The idea.** A process that is killed cannot release its claim. So a claim is a lease: its owner
//! renews it while the operation runs, and it expires by itself if the renewals stop.
//!
//! **The trade-off.** A store cannot tell a dead owner from one that is only paused. The fencing token
//! stops a late owner from overwriting a record, but not from performing its effect.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::{Duration, Instant};

use checked_sync::reentrancy::{OperationId, is_inside, run_inside_async};

use crate::{Claim, Done, Duplicates, Error, Fingerprint, Key, Origin, Ownership, Store, Token};

/// A lease that expired almost at once would let every duplicate run.
const MIN_LEASE: Duration = Duration::from_millis(100);
/// How long a key stays claimed if its operation has run but the store would not accept the result.
const UNRECORDED_LEASE: Duration = Duration::from_hours(24);
/// A waiting duplicate polls the store with exponential backoff, from this up to [`MAX_BACKOFF`].
const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const MAX_BACKOFF: Duration = Duration::from_millis(200);

/// One run of an operation. Pass it on to downstream services, so that they can detect a second run.
#[derive(Debug, Clone, Copy)]
pub struct Attempt<'a> {
    /// The key, which is the same for every run. Give it to a service that takes idempotency keys.
    pub key: Key<'a>,
    /// The fencing token, which is different for each run.
    pub token: Token,
}

/// Why [`Lease::run`] has no recorded value.
///
/// `V` is the operation's value, `E` is the operation's error, and `S` is the store's error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LeaseError<V, E, S> {
    /// An error that can also happen without a shared store, such as the operation's own failure.
    ///
    /// To reach the cause of the operation's error, call `source()` on this inner error. The outer one
    /// does not forward it, so that it implements `std::error::Error` even if `E` is a `String`.
    #[error("{0}")]
    Plain(Error<E>),
    /// The store could not be reached, so the operation did not run.
    #[error("the idempotency store cannot be asked: {0}")]
    Unavailable(#[source] S),
    /// An earlier run has a record, but its result cannot be read. The operation did not run again.
    #[error("the operation has run, but its result could not be kept or cannot be read")]
    Unreadable,
    /// The operation ran and returned this, but its lease had expired and another run had taken the
    /// key. A retry gets that run's result, or runs again if that run freed the key.
    #[error("the operation outlasted its lease, and another run took its key")]
    Lost(V),
    /// The operation ran and returned this, but the store did not confirm the record. A retry is
    /// replayed if the record was written, is told that the operation is in flight if only the claim
    /// remains, and runs again if the store has lost both.
    #[error("the operation ran, but its result may not have been recorded: {1}")]
    Unconfirmed(V, #[source] S),
}

impl<V, E, S> From<Error<E>> for LeaseError<V, E, S> {
    fn from(error: Error<E>) -> Self {
        Self::Plain(error)
    }
}

impl<V, E, S> LeaseError<V, E, S> {
    /// Converts the operation's value, in the variants that carry one.
    pub fn map_value<W>(self, convert: impl FnOnce(V) -> W) -> LeaseError<W, E, S> {
        match self {
            Self::Plain(error) => LeaseError::Plain(error),
            Self::Unavailable(error) => LeaseError::Unavailable(error),
            Self::Unreadable => LeaseError::Unreadable,
            Self::Lost(value) => LeaseError::Lost(convert(value)),
            Self::Unconfirmed(value, error) => LeaseError::Unconfirmed(convert(value), error),
        }
    }
}

/// Runs operations on a shared [`Store`], each under a lease that is renewed while it runs.
///
/// `T` is the future that the async runtime's `sleep` function returns.
#[derive(Debug)]
#[must_use]
pub struct Lease<T> {
    length: Duration,
    duplicates: Duplicates,
    sleep: fn(Duration) -> T,
}

impl<T: Future> Lease<T> {
    /// A lease of 30 s, with duplicates that wait. `sleep` is the runtime's, such as `tokio::time::sleep`.
    pub fn new(sleep: fn(Duration) -> T) -> Self {
        Self { length: Duration::from_secs(30), duplicates: Duplicates::Wait, sleep }
    }

    /// Sets how long a claim lasts without a renewal, which is at least 100 ms. The owner renews it
    /// each time that a third of this has passed.
    pub fn length(self, length: Duration) -> Self {
        Self { length: length.max(MIN_LEASE), ..self }
    }

    /// Sets whether a duplicate is refused or waits. It waits by polling the store, with backoff.
    pub fn duplicates(self, duplicates: Duplicates) -> Self {
        Self { duplicates, ..self }
    }

    /// Runs `operation` if this call wins `key`. If it succeeds its value is recorded, and if it fails
    /// the key is freed.
    ///
    /// If it panics or this future is dropped, the key is free when the lease expires. This same
    /// future renews the lease, so an operation that blocks its thread can lose the key.
    ///
    /// # Errors
    /// The operation's failure, or the reason that it was not run or not recorded.
    pub async fn run<'a, S: Store<Value: Clone>, E, F: Future<Output = Result<S::Value, E>>>(
        &self,
        store: &S,
        key: Key<'a>,
        operation: impl FnOnce(Attempt<'a>) -> F,
    ) -> Result<Done<S::Value>, LeaseError<S::Value, E, S::Error>> {
        if !key.is_valid() {
            return Err(Error::InvalidKey.into());
        }
        let id = operation_id(key);
        let mut pause = FIRST_BACKOFF;
        let token = loop {
            match store.claim(key, self.length).await.map_err(LeaseError::Unavailable)? {
                Claim::Won(token) => break token,
                Claim::Recorded(value) => return Ok(Done { value, origin: Origin::Replay }),
                Claim::InFlight(()) if is_inside(id) => Err(Error::OwnKey)?,
                Claim::InFlight(()) if self.duplicates == Duplicates::Wait => {}
                Claim::InFlight(()) => Err(Error::InFlight)?,
                Claim::Mismatch => Err(Error::Mismatch)?,
                Claim::ScopeFull => Err(Error::ScopeFull)?,
                Claim::Full => Err(Error::Full)?,
            }
            (self.sleep)(pause).await;
            pause = MAX_BACKOFF.min(pause * 2);
        };
        let mut claim = Attempt { key, token };
        let running = run_inside_async(id, operation(claim));
        match self.run_with_renewals(store, &mut claim, running).await {
            Ok(value) => self.record(store, claim, value).await,
            Err(error) => {
                // If this fails, the lease frees the key a little later.
                _ = store.release(key, claim.token).await;
                Err(Error::Retryable(error).into())
            }
        }
    }

    /// Runs the operation to its end, renewing the lease meanwhile. It goes on even if the key is lost,
    /// because stopping it halfway could do more harm.
    async fn run_with_renewals<S: Store, F: Future>(
        &self,
        store: &S,
        claim: &mut Attempt<'_>,
        operation: F,
    ) -> F::Output {
        let mut operation = pin!(operation);
        let mut pause = self.length / 3;
        loop {
            if let Ok(output) = race(operation.as_mut(), pin!((self.sleep)(pause))).await {
                return output;
            }
            let mut renewal =
                pin!(async { renew_or_reclaim(store, claim, self.length).await.is_ok() });
            match race(operation.as_mut(), renewal.as_mut()).await {
                // Finish the renewal: it may be claiming the key again, and we need the new token.
                Ok(output) => {
                    renewal.await;
                    return output;
                }
                Err(true) => pause = self.length / 3,
                Err(false) => pause = MAX_BACKOFF.min(self.length / 10),
            }
        }
    }

    /// Records the value. An effect with no record may be repeated, so after an error of the store this
    /// keeps trying for the length of a lease.
    async fn record<S: Store<Value: Clone>, E>(
        &self,
        store: &S,
        mut claim: Attempt<'_>,
        value: S::Value,
    ) -> Result<Done<S::Value>, LeaseError<S::Value, E, S::Error>> {
        let mut first_failure = None::<Instant>;
        let mut last_error = None;
        let error = loop {
            match (self.try_to_record(store, &mut claim, value.clone()).await, last_error) {
                (Ok(Ownership::Held), _) => return Ok(Done { value, origin: Origin::First }),
                (Ok(Ownership::Lost), None) => return Err(LeaseError::Lost(value)),
                // The record in the store may be our own, written by the try that got no reply.
                (Ok(Ownership::Lost), Some(error)) => break error,
                (Err(error), _) => {
                    // A store that is too full for the result may still extend the claim, which keeps
                    // retries from running.
                    _ = store.renew(claim.key, claim.token, UNRECORDED_LEASE).await;
                    if first_failure.get_or_insert_with(Instant::now).elapsed() >= self.length {
                        break error;
                    }
                    last_error = Some(error);
                }
            }
            (self.sleep)(MAX_BACKOFF).await;
        };
        Err(LeaseError::Unconfirmed(value, error))
    }

    /// Completes the claim. If it has expired, claims the key again and tries once more.
    async fn try_to_record<S: Store<Value: Clone>>(
        &self,
        store: &S,
        claim: &mut Attempt<'_>,
        value: S::Value,
    ) -> Result<Ownership, S::Error> {
        if store.complete(claim.key, claim.token, value.clone()).await? == Ownership::Held {
            return Ok(Ownership::Held);
        }
        renew_or_reclaim(store, claim, self.length).await?;
        store.complete(claim.key, claim.token, value).await
    }
}

/// Renews a claim. If it has expired or the store has lost it, claims the key again if that is free.
async fn renew_or_reclaim<S: Store>(
    store: &S,
    claim: &mut Attempt<'_>,
    lease: Duration,
) -> Result<(), S::Error> {
    if store.renew(claim.key, claim.token, lease).await? == Ownership::Lost
        && let Claim::Won(token) = store.claim(claim.key, lease).await?
    {
        claim.token = token;
    }
    Ok(())
}

/// Identifies a running operation, to detect one that asks for its own key. It depends only on the
/// key, because two handles to the same store must give the same id.
fn operation_id(key: Key<'_>) -> OperationId {
    let digest = |text: &str| u128::from_le_bytes(Fingerprint::of(text).0);
    OperationId(digest(key.scope).rotate_left(1) ^ digest(key.id))
}

/// Polls both futures. Returns `Ok` with the output of `main`, or `Err` with that of `other` if it
/// finishes first.
async fn race<A: Future, B: Future>(
    mut main: Pin<&mut A>,
    mut other: Pin<&mut B>,
) -> Result<A::Output, B::Output> {
    poll_fn(|context| match main.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Ok(output)),
        Poll::Pending => other.as_mut().poll(context).map(Err),
    })
    .await
}
