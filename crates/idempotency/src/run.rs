//! Runs an operation once per key, within one process.
//!
//! **The idea.** Claim the key before the operation starts. If we only checked for a result first and
//! inserted one afterwards, every concurrent duplicate would pass the check. The operation then runs
//! with no lock held, under a guard that ends the claim even after a panic or a cancellation.
//!
//! **The trade-off.** A failure frees the key, so that a brief outage does not block it for a day.
//! That is safe only if the failed operation had no effect. If it may have had one, return
//! [`Failure::Final`].

use std::fmt;
use std::time::Duration;

use checked_sync::Arc;
use checked_sync::PromiseFuture;
use checked_sync::block_on;
use checked_sync::reentrancy::{OperationId, is_inside, run_inside, run_inside_async};

use crate::{
    Claim, Clock, ConfigError, Done, Duplicates, Error, Failure, Key, MemorySettings, MemoryStore,
    Origin, Token,
};

/// A stored result. It is behind an `Arc`, so that the user's `Clone` runs with no lock held. That
/// costs a replay two atomic writes, to take and to drop a reference.
type Recorded<T, E> = Arc<Result<T, E>>;

/// Runs operations that return a `T` or fail with an `E`, each once per key, within this process.
///
/// There is no lease: an operation keeps its key however long it takes. It may run other operations
/// under other keys. If it asks for its own key it gets [`Error::OwnKey`], but that is detected only
/// on the same thread or task. Operations that wait for each other in a cycle deadlock.
pub struct Idempotency<T, E> {
    store: MemoryStore<Recorded<T, E>>,
}

impl<T: Clone, E: Clone> Idempotency<T, E> {
    /// A store with the default [`MemorySettings`].
    pub fn new() -> Self {
        Self::with_clock(Clock::system())
    }

    /// A store with the default [`MemorySettings`], on a clock of your choice.
    pub fn with_clock(clock: impl Into<Clock>) -> Self {
        Self::with_settings(MemorySettings::with_clock(clock)).expect("the defaults are valid")
    }

    /// A store with the given settings.
    ///
    /// # Errors
    /// If the lifetime or a maximum number of records is zero.
    pub fn with_settings(settings: MemorySettings) -> Result<Self, ConfigError> {
        Ok(Self { store: MemoryStore::new(settings)? })
    }

    /// Runs `operation`, unless one has already run or is running for `key`. By default, a duplicate
    /// of a running operation blocks its thread until the result is there.
    ///
    /// # Errors
    /// The operation's failure, or the reason that it was not run.
    pub fn run(
        &self,
        key: Key<'_>,
        operation: impl FnOnce() -> Result<T, Failure<E>>,
    ) -> Result<Done<T>, Error<E>> {
        // This repeats the loop of `run_or_record`, because building and polling that future would
        // cost as much as a whole replay.
        let mut step = self.claim(key)?;
        let token = loop {
            match step {
                ClaimStep::Won(token) => break token,
                ClaimStep::Recorded(recorded) => return answer(&recorded, Origin::Replay),
                ClaimStep::Wait(wait) => step = self.claim_after_wait(key, block_on(wait))?,
            }
        };
        let guard =
            ClaimGuard { store: &self.store, key, token: Some(token), if_interrupted: || None };
        guard.conclude(run_inside(OperationId(token.0), operation))
    }

    /// Like [`run`](Self::run), on any async runtime. `operation` is polled only if this call wins the
    /// key. Dropping the future frees the key if this call owns it, and otherwise stops waiting.
    ///
    /// # Errors
    /// The operation's failure, or the reason that it was not run.
    pub fn run_async(
        &self,
        key: Key<'_>,
        operation: impl Future<Output = Result<T, Failure<E>>>,
    ) -> impl Future<Output = Result<Done<T>, Error<E>>> {
        self.run_or_record(key, operation, || None)
    }

    /// The number of records, including those that have expired but are not yet removed.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// Like `run_async`, but if the operation panics or is cancelled, `if_interrupted` is called. It
    /// returns a final error to record, or `None` to free the key.
    pub(crate) async fn run_or_record(
        &self,
        key: Key<'_>,
        operation: impl Future<Output = Result<T, Failure<E>>>,
        if_interrupted: impl Fn() -> Option<E>,
    ) -> Result<Done<T>, Error<E>> {
        let mut step = self.claim(key)?;
        let token = loop {
            match step {
                ClaimStep::Won(token) => break token,
                ClaimStep::Recorded(recorded) => return answer(&recorded, Origin::Replay),
                ClaimStep::Wait(wait) => step = self.claim_after_wait(key, wait.await)?,
            }
        };
        let guard = ClaimGuard { store: &self.store, key, token: Some(token), if_interrupted };
        let outcome = run_inside_async(OperationId(token.0), operation).await;
        guard.conclude(outcome)
    }

    #[inline(always)]
    fn claim(&self, key: Key<'_>) -> Result<ClaimStep<T, E>, Error<E>> {
        if !key.is_valid() {
            return Err(Error::InvalidKey);
        }
        let may_wait = self.store.settings.duplicates == Duplicates::Wait;
        let claim = self.store.claim_with(key, Duration::MAX, |owner, wait| {
            match is_inside(OperationId(owner.0)) {
                true => Err(Error::OwnKey),
                false => may_wait.then(wait).ok_or(Error::InFlight),
            }
        });
        match claim {
            Claim::Won(token) => Ok(ClaimStep::Won(token)),
            Claim::Recorded(recorded) => Ok(ClaimStep::Recorded(recorded)),
            Claim::InFlight(wait) => wait.map(ClaimStep::Wait),
            Claim::Mismatch => Err(Error::Mismatch),
            Claim::ScopeFull => Err(Error::ScopeFull),
            Claim::Full => Err(Error::Full),
        }
    }

    /// Replays the owner's result. If the owner freed the key, every waiter claims again, and one wins.
    #[cold]
    fn claim_after_wait(
        &self,
        key: Key<'_>,
        owners_result: Option<Recorded<T, E>>,
    ) -> Result<ClaimStep<T, E>, Error<E>> {
        owners_result.map_or_else(|| self.claim(key), |recorded| Ok(ClaimStep::Recorded(recorded)))
    }
}

/// What a call must do after trying to claim its key.
enum ClaimStep<T, E> {
    /// This call owns the key, and must run the operation.
    Won(Token),
    /// The operation has run, and this is the result to replay.
    Recorded(Recorded<T, E>),
    /// Another call owns the key. The future gives its result, or `None` if it frees the key.
    Wait(PromiseFuture<Recorded<T, E>>),
}

fn answer<T: Clone, E: Clone>(result: &Result<T, E>, origin: Origin) -> Result<Done<T>, Error<E>> {
    result.clone().map(|value| Done { value, origin }).map_err(|error| Error::Final(error, origin))
}

/// Owns a claim, and ends it on drop if the operation panicked or was cancelled.
struct ClaimGuard<'a, T, E, F: Fn() -> Option<E>> {
    store: &'a MemoryStore<Recorded<T, E>>,
    key: Key<'a>,
    token: Option<Token>,
    if_interrupted: F,
}

impl<T, E, F: Fn() -> Option<E>> ClaimGuard<'_, T, E, F> {
    fn conclude(mut self, outcome: Result<T, Failure<E>>) -> Result<Done<T>, Error<E>>
    where
        T: Clone,
        E: Clone,
    {
        let result = match outcome {
            Ok(value) => Arc::new(Ok(value)),
            Err(Failure::Final(error)) => Arc::new(Err(error)),
            Err(Failure::Retryable(error)) => {
                self.finish(None);
                return Err(Error::Retryable(error));
            }
        };
        // Recorded before it is cloned, so that a panic in `Clone` cannot lose it.
        self.finish(Some(Arc::clone(&result)));
        answer(&result, Origin::First)
    }

    fn finish(&mut self, result: Option<Recorded<T, E>>) {
        if let Some(token) = self.token.take() {
            // This claim has no lease, so it cannot have been lost.
            _ = self.store.finish(self.key, token, result);
        }
    }
}

impl<T, E, F: Fn() -> Option<E>> Drop for ClaimGuard<'_, T, E, F> {
    fn drop(&mut self) {
        if self.token.is_some() {
            self.finish((self.if_interrupted)().map(|error| Arc::new(Err(error))));
        }
    }
}

impl<T: Clone, E: Clone> Default for Idempotency<T, E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, E> fmt::Debug for Idempotency<T, E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Idempotency").field(&self.store.settings).finish()
    }
}
