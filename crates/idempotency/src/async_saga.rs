//! A saga whose steps are futures.
//!
//! A future can be dropped at any `await`, and no async compensation can run after that. So the saga
//! keeps its progress in shared state, from which its caller can still tell which steps were left
//! uncompensated.

use std::future::poll_fn;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::task::Poll;

use checked_sync::{Arc, Mutex, MutexGuard, lock};

use crate::saga::{body_result, saga_error, step_result};
use crate::{Cause, Fault, SagaError, Stopped};

/// A step's compensation, ready to be awaited.
type Undo<'a, E> = Pin<Box<dyn Future<Output = Result<(), E>> + Send + 'a>>;

struct Progress<'a, E> {
    /// The steps that succeeded, oldest first, each with its compensation.
    completed: Vec<(&'static str, Undo<'a, E>)>,
    /// The actions and compensations that have begun and not ended.
    in_progress: Vec<&'static str>,
    /// The first failure, which is the reason that the saga failed.
    fault: Option<Fault<E>>,
    /// The compensations that failed.
    not_undone: Vec<Fault<E>>,
    /// Whether the saga's body has returned, after which no step may begin.
    closed: bool,
}

/// Like [`saga`](crate::saga), on any async runtime.
///
/// If this future is dropped, no compensation runs. Use
/// [`run_saga_async`](crate::Idempotency::run_saga_async) to have that recorded and reported to a retry.
///
/// ```
/// # async fn reserve() -> Result<u32, String> { Ok(1) }
/// # async fn release(_: u32) -> Result<(), String> { Ok(()) }
/// # async fn charge(_: u32) -> Result<u64, String> { Ok(1001) }
/// # async fn refund(_: u64) -> Result<(), String> { Ok(()) }
/// let checkout = idempotency::saga_async(|steps| async move {
///     let hold = steps.step("reserve", reserve(), release).await?;
///     steps.step("charge", charge(hold), refund).await
/// });
/// assert_eq!(checked_sync::block_on(checkout), Ok(1001));
/// ```
///
/// # Errors
/// [`SagaError`] says whether every completed step was compensated.
pub async fn saga_async<'a, T, E, F: Future<Output = Result<T, Stopped>>>(
    body: impl FnOnce(AsyncSteps<'a, E>) -> F,
) -> Result<T, SagaError<E>> {
    AsyncSteps::new().run(body).await
}

/// The handle through which a running async saga takes its steps, which may run concurrently.
///
/// A step that is dropped midway, as by a timeout, fails the saga. Whether it took effect is unknown,
/// so it is listed in [`SagaError::NeedsPerson`].
#[allow(missing_debug_implementations, reason = "it is made of futures")]
pub struct AsyncSteps<'a, E>(Arc<Mutex<Progress<'a, E>>>);

impl<'a, E> AsyncSteps<'a, E> {
    /// Awaits `action` and returns its value. `undo` is the step's compensation: if the saga fails
    /// later, it is called with a clone of that value.
    ///
    /// An action that fails or panics is not compensated, so it must leave no effect in that case.
    ///
    /// # Errors
    /// If this step or an earlier one has failed. After that, no action is polled.
    pub async fn step<T: Clone + Send + 'a, U: Future<Output = Result<(), E>> + Send>(
        &self,
        name: &'static str,
        action: impl Future<Output = Result<T, E>>,
        undo: impl FnOnce(T) -> U + Send + 'a,
    ) -> Result<T, Stopped> {
        self.begin(name)?;
        // If `Clone` panics here, the step stays in `in_progress`, and so is reported.
        let result =
            step_result(name, catch_panic(action).await).map(|value| (value.clone(), value));
        let mut progress = self.end(name);
        match result {
            Ok((kept, value)) => {
                progress.completed.push((name, Box::pin(async move { undo(kept).await })));
                Ok(value)
            }
            Err(fault) => {
                progress.fault.get_or_insert(fault);
                Err(Stopped(()))
            }
        }
    }

    pub(crate) fn new() -> Self {
        Self(Arc::new(Mutex::new(Progress {
            completed: Vec::new(),
            in_progress: Vec::new(),
            fault: None,
            not_undone: Vec::new(),
            closed: false,
        })))
    }

    pub(crate) async fn run<T, F: Future<Output = Result<T, Stopped>>>(
        &self,
        body: impl FnOnce(Self) -> F,
    ) -> Result<T, SagaError<E>> {
        let ended = catch_panic(async { body(Self(Arc::clone(&self.0))).await }).await;
        if let Some(value) = self.close(ended) {
            return Ok(value);
        }
        while let Some((name, undo)) = self.begin_undo() {
            let result = step_result(name, catch_panic(undo).await);
            self.end(name).not_undone.extend(result.err());
        }
        Err(self.take_error())
    }

    /// The saga's error if it stops now: every step that is in progress or not yet compensated is
    /// reported as cancelled. This empties the progress, so call it only once.
    pub(crate) fn take_error(&self) -> SagaError<E> {
        let mut progress = lock(&self.0);
        let Progress { completed, in_progress, fault, not_undone, .. } = &mut *progress;
        let left = in_progress.iter().rev().chain(completed.iter().rev().map(|(step, _)| step));
        not_undone.extend(left.copied().map(cancelled));
        let interrupted = || cancelled(in_progress.last().unwrap_or(&Fault::<E>::BETWEEN_STEPS));
        saga_error(fault.take().unwrap_or_else(interrupted), mem::take(not_undone))
    }

    fn begin(&self, name: &'static str) -> Result<(), Stopped> {
        let mut progress = lock(&self.0);
        if progress.closed || progress.fault.is_some() {
            return Err(Stopped(()));
        }
        progress.in_progress.push(name);
        Ok(())
    }

    fn begin_undo(&self) -> Option<(&'static str, Undo<'a, E>)> {
        let mut progress = lock(&self.0);
        progress.completed.pop().inspect(|(name, _)| progress.in_progress.push(name))
    }

    fn end(&self, name: &'static str) -> MutexGuard<'_, Progress<'a, E>> {
        let mut progress = lock(&self.0);
        if let Some(place) = progress.in_progress.iter().rposition(|other| *other == name) {
            progress.in_progress.remove(place);
        }
        progress
    }

    /// Forbids further steps. Returns the body's value if all succeeded, and otherwise stores the fault.
    fn close<T>(&self, ended: std::thread::Result<Result<T, Stopped>>) -> Option<T> {
        let mut progress = lock(&self.0);
        progress.closed = true;
        let fault = progress.fault.take().or(progress.in_progress.first().copied().map(cancelled));
        body_result(ended, fault).map_err(|reason| progress.fault = Some(reason)).ok()
    }
}

fn cancelled<E>(step: &'static str) -> Fault<E> {
    Fault { step, cause: Cause::Cancelled }
}

/// Awaits `future` with `catch_unwind` around each poll.
async fn catch_panic<F: Future>(future: F) -> std::thread::Result<F::Output> {
    let mut future = pin!(future);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context))) {
        Ok(poll) => poll.map(Ok),
        Err(panic) => Poll::Ready(Err(panic)),
    })
    .await
}
