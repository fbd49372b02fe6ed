//! Handles one request that has an idempotency key: claims the key, runs the handler or replays the
//! stored response, and turns the store's errors into statuses.

use std::fmt::Display;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use http::request::Parts;
use http::{Response, StatusCode};
use http_body::Body;
use idempotency::{Attempt, Done, Error, Key, Lease, LeaseError, Store};
use problem_json::{problem, retry_after};
use tokio::time::{Sleep, timeout};
use tower::BoxError;

use crate::response::{capture, pass_through, replay};
use crate::{Finality, IdempotencyKey, ResponseBody, key};

/// The layer's limits on one request. The sizes are of bodies, in bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) request_size: usize,
    pub(crate) response_size: usize,
    pub(crate) run_time: Duration,
}

/// A request whose caller and key are known, and whose body has been read.
pub(crate) struct KeyedRequest {
    pub(crate) scope: String,
    pub(crate) id: String,
    pub(crate) head: Parts,
    pub(crate) body: Bytes,
}

/// The error by which the operation frees its key, when the handler's response is not to be stored.
struct Retryable;

type Reply<B, E> = Result<Response<ResponseBody<B>>, E>;

impl KeyedRequest {
    /// Runs `handler` if this request wins its key, and otherwise answers from the store.
    pub(crate) async fn run<St, F, B, E>(
        self,
        store: &St,
        lease: Lease<Sleep>,
        limits: Limits,
        handler: impl FnOnce(Parts, Bytes) -> F,
    ) -> Reply<B, E>
    where
        St: Store<Value = Bytes, Error: Display>,
        F: Future<Output = Result<Response<B>, E>>,
        B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        let Self { scope, id, mut head, body } = self;
        let key = Key { scope: &scope, id: &id, fingerprint: key::fingerprint(&head, &body) };
        let mut own_reply = None;
        let slot = &mut own_reply;
        let operation = |Attempt { key, token }: Attempt<'_>| {
            head.extensions.insert(IdempotencyKey {
                scope: key.scope.into(),
                id: key.id.into(),
                token,
            });
            async move {
                let (record, reply) =
                    run_handler(async { handler(head, body).await }, limits).await;
                *slot = Some(reply);
                record
            }
        };
        let result = lease.run(store, key, operation).await;
        match &result {
            Err(error @ (LeaseError::Lost(_) | LeaseError::Unconfirmed(..))) => {
                tracing::error!(scope, %error, "an idempotency key was not honoured");
            }
            // The Redis link logs an outage once, so each request logs it only at the debug level.
            Err(LeaseError::Unavailable(error)) => {
                tracing::debug!(%error, "a request was turned away");
            }
            _ => {}
        }
        // If the handler ran here, its client gets its response, whether or not that was recorded.
        own_reply.unwrap_or_else(|| Ok(response_without_running(result)))
    }
}

impl Display for Retryable {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the response is retryable")
    }
}

/// Runs the handler under the time limit. Returns the record to store, and the reply to the client.
async fn run_handler<B, E>(
    handler: impl Future<Output = Result<Response<B>, E>>,
    limits: Limits,
) -> (Result<Bytes, Retryable>, Reply<B, E>)
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let to_the_end = async {
        let response = handler.await?;
        if Finality::of(&response) == Finality::Retryable {
            return Ok((Err(Retryable), pass_through(response)));
        }
        let (record, response) = capture(response, limits.response_size).await;
        Ok((Ok(record), response))
    };
    let error = match timeout(limits.run_time, AssertUnwindSafe(to_the_end).catch_unwind()).await {
        Ok(Ok(Ok((record, response)))) => return (record, Ok(response)),
        Ok(Ok(Err(error))) => Some(error),
        // It panicked, or ran out of time.
        Ok(Err(_)) | Err(_) => None,
    };
    let detail = "The request failed, and may have been partly carried out.";
    let failure =
        problem::<http_body_util::Empty<Bytes>>(StatusCode::INTERNAL_SERVER_ERROR, detail, []);
    let (record, response) = capture(failure, usize::MAX).await;
    (Ok(record), error.map_or(Ok(response), Err))
}

/// The response to a request whose handler did not run: a replay, or the reason that it was refused.
fn response_without_running<B, S>(
    result: Result<Done<Bytes>, LeaseError<Bytes, Retryable, S>>,
) -> Response<ResponseBody<B>> {
    let (status, detail) = match result {
        Ok(Done { value, .. }) => return replay(value),
        Err(LeaseError::Plain(Error::Mismatch)) => {
            let detail = "This Idempotency-Key was already used for a different request.";
            return problem(StatusCode::UNPROCESSABLE_ENTITY, detail, []);
        }
        Err(LeaseError::Plain(Error::InFlight | Error::OwnKey)) => {
            (StatusCode::CONFLICT, "A request with this Idempotency-Key is still in progress.")
        }
        Err(LeaseError::Plain(Error::ScopeFull)) => {
            (StatusCode::TOO_MANY_REQUESTS, "You have too many unexpired idempotency keys.")
        }
        Err(_) => (
            StatusCode::SERVICE_UNAVAILABLE,
            "The key cannot be recorded now, so nothing was done.",
        ),
    };
    retry_after(1, problem(status, detail, []))
}
