//! Running an operation once, on a store that other processes share.
//!
//! **The idea.** No guard can end the claim of a process that is killed. So a claim is a lease, which
//! its owner renews while the operation runs, and which lapses by itself if the owner does not.
//!
//! **The trade-off.** A store cannot tell a dead owner from one that is only paused. The token keeps a
//! late owner from overwriting a record, but not from having its effect.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::{Duration, Instant};

use checked_sync::reentrancy::{OperationId, is_inside, run_inside_async};

use crate::{Claim, Done, Duplicates, Error, Fingerprint, Key, Origin, Ownership, Store, Token};

/// One that lapsed at once would let every duplicate run.
const SHORTEST: Duration = Duration::from_millis(100);
/// How long a key is held whose operation has run, but whose result the store would not take.
const UNRECORDED: Duration = Duration::from_hours(24);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// What an operation can pass downstream, so that a second run of it can be recognised there.
#[derive(Debug, Clone, Copy)]
pub struct Attempt<'a> {
    /// The same for every run. A downstream service that takes idempotency keys should get this.
    pub key: Key<'a>,
    /// Different for each run.
    pub token: Token,
}

/// Why a leased run has no recorded value. `V` is the value, and `S` the store's error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LeaseError<V, E, S> {
    /// For a reason that a store in this process has too.
    #[error(transparent)]
    Plain(#[from] Error<E>),
    /// The store could not be asked, so the operation did not run.
    #[error("the idempotency store cannot be asked: {0}")]
    Unavailable(S),
    /// An earlier run has a record, but its result cannot be read. The operation did not run again.
    #[error("the operation has run, but its result could not be kept or cannot be read")]
    Unreadable,
    /// The operation ran and gave this, but its lease had lapsed and the key could not be won back.
    /// A retry gets the result of the run that took it over, or else runs again.
    #[error("the operation outlasted its lease, and another run took its key")]
    Lost(V),
    /// The operation ran and gave this, but the store did not confirm it. A retry is replayed, is
    /// told that it is still running, or if the store has lost the claim too, runs again.
    #[error("the operation ran, but its result may not have been recorded: {1}")]
    Unconfirmed(V, S),
}

/// The terms of a run on a shared [`Store`].
#[derive(Debug)]
#[must_use]
pub struct Lease<T> {
    length: Duration,
    duplicates: Duplicates,
    sleep: fn(Duration) -> T,
}

impl<T: Future> Lease<T> {
    /// A lease of 30 s, and duplicates that wait. `sleep` is the runtime's, such as tokio's.
    pub fn new(sleep: fn(Duration) -> T) -> Self {
        Self { length: Duration::from_secs(30), duplicates: Duplicates::Wait, sleep }
    }

    /// Sets how long a claim outlasts its owner, from 100 ms up. It is renewed three times in each.
    pub fn length(self, length: Duration) -> Self {
        Self { length: length.max(SHORTEST), ..self }
    }

    /// Sets whether a duplicate waits, which it does by asking again and again.
    pub fn duplicates(self, duplicates: Duplicates) -> Self {
        Self { duplicates, ..self }
    }

    /// Runs `operation` if this call wins `key`. Its value is recorded, and its error frees the key.
    ///
    /// If it panics or this future is dropped, the key is free when the lease ends. The lease is
    /// renewed by this same future, so an operation that blocks its thread can lose it.
    ///
    /// # Errors
    /// The operation's, or the reason that it was not run or not recorded.
    pub async fn run<'a, S: Store<Value: Clone>, E, F: Future<Output = Result<S::Value, E>>>(
        &self,
        store: &S,
        key: Key<'a>,
        operation: impl FnOnce(Attempt<'a>) -> F,
    ) -> Result<Done<S::Value>, LeaseError<S::Value, E, S::Error>> {
        if !key.is_valid() {
            return Err(Error::InvalidKey.into());
        }
        let (work, mut pause) = (work_id(key), FIRST_PAUSE);
        let token = loop {
            match store.claim(key, self.length).await.map_err(LeaseError::Unavailable)? {
                Claim::Won(token) => break token,
                Claim::Recorded(value) => return Ok(Done { value, origin: Origin::Replay }),
                Claim::InFlight(()) if is_inside(work) => Err(Error::OwnKey)?,
                Claim::InFlight(()) if self.duplicates == Duplicates::Wait => {}
                Claim::InFlight(()) => Err(Error::InFlight)?,
                Claim::Mismatch => Err(Error::Mismatch)?,
                Claim::ScopeFull => Err(Error::ScopeFull)?,
                Claim::Full => Err(Error::Full)?,
            }
            (self.sleep)(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        };
        let mut claim = Attempt { key, token };
        let running = run_inside_async(work, operation(claim));
        match self.while_holding(store, &mut claim, running).await {
            Ok(value) => self.record(store, claim, value).await,
            Err(error) => {
                // If this fails, the lease frees the key a little later.
                _ = store.release(key, claim.token).await;
                Err(Error::Retryable(error).into())
            }
        }
    }

    /// An operation whose key is lost goes on, since to stop it half way could be worse.
    async fn while_holding<S: Store, F: Future>(
        &self,
        store: &S,
        claim: &mut Attempt<'_>,
        operation: F,
    ) -> F::Output {
        let (mut operation, mut pause) = (pin!(operation), self.length / 3);
        loop {
            if let Ok(output) = first(operation.as_mut(), pin!((self.sleep)(pause))).await {
                return output;
            }
            let mut renewal = pin!(async { hold(store, claim, self.length).await.is_ok() });
            match first(operation.as_mut(), renewal.as_mut()).await {
                // A renewal is never dropped half way, since it may be winning a new token.
                Ok(output) => {
                    renewal.await;
                    return output;
                }
                Err(true) => pause = self.length / 3,
                Err(false) => pause = LONGEST_PAUSE.min(self.length / 10),
            }
        }
    }

    /// An effect without its record may happen again, so this keeps trying for a whole lease.
    async fn record<S: Store<Value: Clone>, E>(
        &self,
        store: &S,
        mut claim: Attempt<'_>,
        value: S::Value,
    ) -> Result<Done<S::Value>, LeaseError<S::Value, E, S::Error>> {
        let (mut first_failure, mut doubt) = (None::<Instant>, None);
        let error = loop {
            match (self.try_to_record(store, &mut claim, value.clone()).await, doubt) {
                (Ok(Ownership::Held), _) => return Ok(Done { value, origin: Origin::First }),
                (Ok(Ownership::Lost), None) => return Err(LeaseError::Lost(value)),
                // The record that is there may be our own, from the try that got no answer.
                (Ok(Ownership::Lost), Some(error)) => break error,
                (Err(error), _) => {
                    // A store that is full may still keep a claim, and so keep retries from running.
                    _ = store.renew(claim.key, claim.token, UNRECORDED).await;
                    if first_failure.get_or_insert_with(Instant::now).elapsed() >= self.length {
                        break error;
                    }
                    doubt = Some(error);
                }
            }
            (self.sleep)(LONGEST_PAUSE).await;
        };
        Err(LeaseError::Unconfirmed(value, error))
    }

    async fn try_to_record<S: Store<Value: Clone>>(
        &self,
        store: &S,
        claim: &mut Attempt<'_>,
        value: S::Value,
    ) -> Result<Ownership, S::Error> {
        if store.complete(claim.key, claim.token, value.clone()).await? == Ownership::Held {
            return Ok(Ownership::Held);
        }
        hold(store, claim, self.length).await?;
        store.complete(claim.key, claim.token, value).await
    }
}

/// Renews a claim. One that has lapsed, or that the store has lost, is made again if nobody else has.
async fn hold<S: Store>(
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

/// Two handles to one store must give the same, so the store is no part of it.
fn work_id(key: Key<'_>) -> OperationId {
    let digest = |text: &str| u128::from_le_bytes(Fingerprint::of(text).0);
    OperationId(digest(key.scope).rotate_left(1) ^ digest(key.id))
}

/// The output of `main` as `Ok`, or as `Err` that of `other` if it ends before.
async fn first<A: Future, B: Future>(
    mut main: Pin<&mut A>,
    mut other: Pin<&mut B>,
) -> Result<A::Output, B::Output> {
    poll_fn(|context| match main.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Ok(output)),
        Poll::Pending => other.as_mut().poll(context).map(Err),
    })
    .await
}
