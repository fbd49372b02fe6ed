//! Runs a saga under an idempotency key. A failure frees the key only if it left no effect behind.

use crate::{AsyncSteps, Done, Error, Failure, Idempotency, Key, SagaError, Steps, Stopped, saga};

/// A saga may be retried only if every completed step was compensated.
fn classify<E>(error: SagaError<E>) -> Failure<SagaError<E>> {
    match error {
        SagaError::Undone(_) => Failure::Retryable(error),
        SagaError::NeedsPerson { .. } => Failure::Final(error),
    }
}

impl<T: Clone, E: Clone> Idempotency<T, SagaError<E>> {
    /// Runs a [`saga`] once for `key`, so that a retry never repeats a step whose effect remains.
    ///
    /// # Errors
    /// [`Error::Retryable`] if the saga failed and every step was compensated, which frees the key.
    /// [`Error::Final`] if some step was not, so that a person must step in; retries get the same
    /// error. Any other error is the reason that the saga was not run.
    pub fn run_saga<'a>(
        &self,
        key: Key<'_>,
        body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
    ) -> Result<Done<T>, Error<SagaError<E>>> {
        self.run(key, || saga(body).map_err(classify))
    }

    /// Like [`run_saga`](Self::run_saga), on any async runtime. If this future is dropped while a step
    /// has begun and is not yet compensated, [`SagaError::NeedsPerson`] is recorded for the key.
    ///
    /// # Errors
    /// As for [`run_saga`](Self::run_saga).
    pub async fn run_saga_async<'a, F: Future<Output = Result<T, Stopped>>>(
        &self,
        key: Key<'_>,
        body: impl FnOnce(AsyncSteps<'a, E>) -> F,
    ) -> Result<Done<T>, Error<SagaError<E>>> {
        let steps = AsyncSteps::new();
        let if_interrupted = || match classify(steps.take_error()) {
            Failure::Final(error) => Some(error),
            Failure::Retryable(_) => None,
        };
        self.run_or_record(key, async { steps.run(body).await.map_err(classify) }, if_interrupted)
            .await
    }
}
