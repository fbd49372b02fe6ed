//! A saga under an idempotency key. The key is freed only if no effect is left standing.

use crate::{AsyncSteps, Done, Error, Failure, Idempotency, Key, SagaError, Steps, Stopped, saga};

fn classify<E>(error: SagaError<E>) -> Failure<SagaError<E>> {
    match error {
        SagaError::Undone(_) => Failure::Retryable(error),
        SagaError::NeedsPerson { .. } => Failure::Final(error),
    }
}

impl<T: Clone, E: Clone> Idempotency<T, SagaError<E>> {
    /// Runs a [`saga`] once for `key`, so that a retry never repeats a step that stands.
    ///
    /// # Errors
    /// [`Error::Retryable`] if all was undone, and the key is free. [`Error::Final`] if a person is
    /// needed, which retries are then told too. Otherwise the reason that it was not run.
    pub fn run_saga<'a>(
        &self,
        key: Key<'_>,
        body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
    ) -> Result<Done<T>, Error<SagaError<E>>> {
        self.run(key, || saga(body).map_err(classify))
    }

    /// [`run_saga`](Self::run_saga), on any async runtime. If this future is dropped once a step has
    /// begun and before all are undone, that is recorded as needing a person.
    ///
    /// # Errors
    /// The same.
    pub async fn run_saga_async<'a, F: Future<Output = Result<T, Stopped>>>(
        &self,
        key: Key<'_>,
        body: impl FnOnce(AsyncSteps<'a, E>) -> F,
    ) -> Result<Done<T>, Error<SagaError<E>>> {
        let steps = AsyncSteps::new();
        let if_cut_short = || match classify(steps.what_stands()) {
            Failure::Final(error) => Some(error),
            Failure::Retryable(_) => None,
        };
        self.run_or_record(key, async { steps.run(body).await.map_err(classify) }, if_cut_short)
            .await
    }
}
