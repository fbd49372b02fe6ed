//! Running an operation once.
//!
//! **The idea.** Claim the key before the operation starts, not after it ends: a check and a later
//! insert let every racing duplicate through. The operation then runs outside all locks, under a
//! guard that ends the claim however the operation does, be it by a panic or a cancellation.
//!
//! **The trade-off.** A failure frees the key, so that a passing outage does not block it for a day.
//! That is safe only if the failed operation had no effect; if it may have, mark the failure final.

use std::fmt;
use std::time::Duration;

use checked_sync::Arc;
use checked_sync::PromiseFuture;
use checked_sync::block_on;
use checked_sync::reentrancy::{OperationId, is_inside, run_inside, run_inside_async};

use crate::{
    Claim, Clock, ConfigError, Done, Duplicates, Error, Failure, Key, MemoryStore, Origin,
    Settings, Token,
};

/// Behind an `Arc`, so that the user's `Clone` runs outside the locks.
type Recorded<T, E> = Arc<Result<T, E>>;

/// Operations that give a `T` or fail with an `E`, each run once for its key.
///
/// An owner keeps its claim however slow it is. An operation may use other keys. Its own is an
/// error, but that is not seen through another thread or task: waits in a circle are unsupported.
pub struct Idempotency<T, E> {
    store: MemoryStore<Recorded<T, E>>,
}

impl<T: Clone, E: Clone> Idempotency<T, E> {
    /// A store with the default [`Settings`].
    pub fn new() -> Self {
        Self::with_clock(Clock::system())
    }

    /// A store with the default [`Settings`], on a clock of your choice.
    pub fn with_clock(clock: impl Into<Clock>) -> Self {
        Self::with_settings(Settings::on(clock)).expect("the defaults are valid")
    }

    /// A store with settings of your choice.
    ///
    /// # Errors
    /// If the lifetime or a cap is zero.
    pub fn with_settings(settings: Settings) -> Result<Self, ConfigError> {
        Ok(Self { store: MemoryStore::new(settings)? })
    }

    /// Runs `operation`, unless one has run or is running for `key`. A duplicate blocks its thread.
    ///
    /// # Errors
    /// The operation's failure, or the reason that none was run.
    pub fn run(
        &self,
        key: Key<'_>,
        operation: impl FnOnce() -> Result<T, Failure<E>>,
    ) -> Result<Done<T>, Error<E>> {
        // Not `block_on(run_async)`: to build and poll that future costs as much as a whole replay.
        let mut turn = self.turn(key)?;
        let token = loop {
            match turn {
                Turn::Ours(token) => break token,
                Turn::Taken(recorded) => return answer(&recorded, Origin::Replay),
                Turn::After(wait) => turn = self.turn_after(key, block_on(wait))?,
            }
        };
        let owner = Owner { store: &self.store, key, token: Some(token), if_cut_short: || None };
        owner.conclude(run_inside(OperationId(token.0), operation))
    }

    /// [`run`](Self::run), on any async runtime. `operation` is polled only if this call wins the
    /// key. Dropping the future frees the key, or gives up the wait.
    ///
    /// # Errors
    /// The same.
    pub fn run_async(
        &self,
        key: Key<'_>,
        operation: impl Future<Output = Result<T, Failure<E>>>,
    ) -> impl Future<Output = Result<Done<T>, Error<E>>> {
        self.run_or_record(key, operation, || None)
    }

    /// The number of records, with those that have expired but are not yet swept.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// If the operation does not get to its end, `if_cut_short` may give a final error to record.
    pub(crate) async fn run_or_record(
        &self,
        key: Key<'_>,
        operation: impl Future<Output = Result<T, Failure<E>>>,
        if_cut_short: impl Fn() -> Option<E>,
    ) -> Result<Done<T>, Error<E>> {
        let mut turn = self.turn(key)?;
        let token = loop {
            match turn {
                Turn::Ours(token) => break token,
                Turn::Taken(recorded) => return answer(&recorded, Origin::Replay),
                Turn::After(wait) => turn = self.turn_after(key, wait.await)?,
            }
        };
        let owner = Owner { store: &self.store, key, token: Some(token), if_cut_short };
        let outcome = run_inside_async(OperationId(token.0), operation).await;
        owner.conclude(outcome)
    }

    #[inline(always)]
    fn turn(&self, key: Key<'_>) -> Result<Turn<T, E>, Error<E>> {
        if !key.is_valid() {
            return Err(Error::InvalidKey);
        }
        let may_wait = self.store.settings.duplicates == Duplicates::Wait;
        let claim = self.store.claim_or(key, Duration::MAX, |owner, wait| {
            match is_inside(OperationId(owner.0)) {
                true => Err(Error::OwnKey),
                false => may_wait.then(wait).ok_or(Error::InFlight),
            }
        });
        match claim {
            Claim::Won(token) => Ok(Turn::Ours(token)),
            Claim::Recorded(recorded) => Ok(Turn::Taken(recorded)),
            Claim::InFlight(wait) => wait.map(Turn::After),
            Claim::Mismatch => Err(Error::Mismatch),
            Claim::ScopeFull => Err(Error::ScopeFull),
            Claim::Full => Err(Error::Full),
        }
    }

    /// If the owner gave up, every waiter claims again, and one of them wins.
    #[cold]
    fn turn_after(
        &self,
        key: Key<'_>,
        landed: Option<Recorded<T, E>>,
    ) -> Result<Turn<T, E>, Error<E>> {
        landed.map_or_else(|| self.turn(key), |recorded| Ok(Turn::Taken(recorded)))
    }
}

enum Turn<T, E> {
    Ours(Token),
    Taken(Recorded<T, E>),
    After(PromiseFuture<Recorded<T, E>>),
}

fn answer<T: Clone, E: Clone>(result: &Result<T, E>, origin: Origin) -> Result<Done<T>, Error<E>> {
    result.clone().map(|value| Done { value, origin }).map_err(|error| Error::Final(error, origin))
}

/// A claim that is sure to be ended.
struct Owner<'a, T, E, F: Fn() -> Option<E>> {
    store: &'a MemoryStore<Recorded<T, E>>,
    key: Key<'a>,
    token: Option<Token>,
    if_cut_short: F,
}

impl<T, E, F: Fn() -> Option<E>> Owner<'_, T, E, F> {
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
            // It has no lease, so it cannot have been lost.
            _ = self.store.finish(self.key, token, result);
        }
    }
}

impl<T, E, F: Fn() -> Option<E>> Drop for Owner<'_, T, E, F> {
    fn drop(&mut self) {
        if self.token.is_some() {
            self.finish((self.if_cut_short)().map(|error| Arc::new(Err(error))));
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
