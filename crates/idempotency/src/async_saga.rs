//! A saga whose steps are futures.
//!
//! A future can be dropped at any `await`, and nothing async can run after that. So the saga keeps
//! its progress where someone else can read it, and say which steps were left standing.

use std::future::poll_fn;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::task::Poll;

use checked_sync::{Arc, Mutex, MutexGuard, lock};

use crate::saga::{blame, report, verdict};
use crate::{Cause, Fault, SagaError, Stopped};

type Undo<'a, E> = Pin<Box<dyn Future<Output = Result<(), E>> + Send + 'a>>;

struct Progress<'a, E> {
    completed: Vec<(&'static str, Undo<'a, E>)>,
    /// Actions and undos that have begun and not ended.
    under_way: Vec<&'static str>,
    fault: Option<Fault<E>>,
    not_undone: Vec<Fault<E>>,
    closed: bool,
}

/// [`saga`](crate::saga), on any async runtime.
///
/// If this future is dropped, nothing is undone. Under
/// [`run_saga_async`](crate::Idempotency::run_saga_async) that is recorded, and a retry is told.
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
/// [`SagaError`] says whether all was undone.
pub async fn saga_async<'a, T, E, F: Future<Output = Result<T, Stopped>>>(
    body: impl FnOnce(AsyncSteps<'a, E>) -> F,
) -> Result<T, SagaError<E>> {
    AsyncSteps::new().run(body).await
}

/// The steps of an async saga that is running. They may run side by side. One that is dropped
/// midway, as by a timeout, fails the saga and is named as needing a person.
#[allow(missing_debug_implementations, reason = "it is made of futures")]
pub struct AsyncSteps<'a, E>(Arc<Mutex<Progress<'a, E>>>);

impl<'a, E> AsyncSteps<'a, E> {
    /// Awaits `action` and returns its value. If the saga fails later, `undo` is given that value too.
    ///
    /// An action that fails or panics is not undone, so it must then have had no effect.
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
        // If `Clone` panics here, the step stays under way, and so is reported.
        let result = blame(name, caught(action).await).map(|value| (value.clone(), value));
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
        let (completed, under_way, not_undone) = Default::default();
        Self(Arc::new(Mutex::new(Progress {
            completed,
            under_way,
            fault: None,
            not_undone,
            closed: false,
        })))
    }

    pub(crate) async fn run<T, F: Future<Output = Result<T, Stopped>>>(
        &self,
        body: impl FnOnce(Self) -> F,
    ) -> Result<T, SagaError<E>> {
        let ended = caught(async { body(Self(Arc::clone(&self.0))).await }).await;
        if let Some(value) = self.close(ended) {
            return Ok(value);
        }
        while let Some((name, undo)) = self.begin_undo() {
            let result = blame(name, caught(undo).await);
            self.end(name).not_undone.extend(result.err());
        }
        Err(self.what_stands())
    }

    /// The outcome if nothing more is done. The saga is then spent.
    pub(crate) fn what_stands(&self) -> SagaError<E> {
        let mut progress = lock(&self.0);
        let Progress { completed, under_way, fault, not_undone, .. } = &mut *progress;
        let left = under_way.iter().rev().chain(completed.iter().rev().map(|(step, _)| step));
        not_undone.extend(left.copied().map(cancelled));
        let interrupted = || cancelled(under_way.last().unwrap_or(&Fault::<E>::BETWEEN_STEPS));
        report(fault.take().unwrap_or_else(interrupted), mem::take(not_undone))
    }

    fn begin(&self, name: &'static str) -> Result<(), Stopped> {
        let mut progress = lock(&self.0);
        if progress.closed || progress.fault.is_some() {
            return Err(Stopped(()));
        }
        progress.under_way.push(name);
        Ok(())
    }

    fn begin_undo(&self) -> Option<(&'static str, Undo<'a, E>)> {
        let mut progress = lock(&self.0);
        progress.completed.pop().inspect(|(name, _)| progress.under_way.push(name))
    }

    fn end(&self, name: &'static str) -> MutexGuard<'_, Progress<'a, E>> {
        let mut progress = lock(&self.0);
        if let Some(place) = progress.under_way.iter().rposition(|other| *other == name) {
            progress.under_way.remove(place);
        }
        progress
    }

    /// The body's value if all went well. Otherwise the reason is kept for the report.
    fn close<T>(&self, ended: std::thread::Result<Result<T, Stopped>>) -> Option<T> {
        let mut progress = lock(&self.0);
        progress.closed = true;
        let fault = progress.fault.take().or(progress.under_way.first().copied().map(cancelled));
        verdict(ended, fault).map_err(|reason| progress.fault = Some(reason)).ok()
    }
}

fn cancelled<E>(step: &'static str) -> Fault<E> {
    Fault { step, cause: Cause::Cancelled }
}

/// `catch_unwind`, around each poll.
async fn caught<F: Future>(future: F) -> std::thread::Result<F::Output> {
    let mut future = pin!(future);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context))) {
        Ok(poll) => poll.map(Ok),
        Err(panic) => Poll::Ready(Err(panic)),
    })
    .await
}
