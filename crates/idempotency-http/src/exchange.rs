//! One request that has a key, from its claim to its response.

use std::fmt::Display;
use std::panic::AssertUnwindSafe;

use bytes::Bytes;
use futures_util::FutureExt;
use http::request::Parts;
use http::{Response, StatusCode};
use http_body::Body;
use idempotency::{Attempt, Done, Error, Key, LeaseError, Store};
use problem_json::{problem, retry_after};
use tokio::time::timeout;
use tower::BoxError;

use crate::layer::{IdempotencyLayer, Limits};
use crate::response::{keep, replay, untouched};
use crate::{Finality, IdempotencyKey, ResponseBody, key};

pub(crate) struct Exchange {
    pub(crate) scope: String,
    pub(crate) id: String,
    pub(crate) head: Parts,
    pub(crate) body: Bytes,
}

/// The handler's response is not to be kept.
struct Retryable;

type Reply<B, E> = Result<Response<ResponseBody<B>>, E>;

impl Exchange {
    pub(crate) async fn run<St, F, B, E>(
        self,
        layer: &IdempotencyLayer<St>,
        handler: impl FnOnce(Parts, Bytes) -> F,
    ) -> Reply<B, E>
    where
        St: Store<Value = Bytes, Error: Display>,
        F: Future<Output = Result<Response<B>, E>>,
        B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        let Self { scope, id, mut head, body } = self;
        let key = Key { scope: &scope, id: &id, fingerprint: key::fingerprint(&head, &body) };
        let mut ours = None;
        let place = &mut ours;
        let operation = |Attempt { key, token }: Attempt<'_>| {
            head.extensions.insert(IdempotencyKey {
                scope: key.scope.into(),
                id: key.id.into(),
                token,
            });
            async move {
                let (record, reply) =
                    handle(async { handler(head, body).await }, layer.limits).await;
                *place = Some(reply);
                record
            }
        };
        let told = layer.terms().run(&*layer.store, key, operation).await;
        match &told {
            Err(error @ (LeaseError::Lost(_) | LeaseError::Unconfirmed(..))) => {
                tracing::error!(scope, %error, "an idempotency key was not honoured");
            }
            // The store logs its own outage once, which each request need not repeat.
            Err(LeaseError::Unavailable(error)) => {
                tracing::debug!(%error, "a request was turned away");
            }
            _ => {}
        }
        // If the handler ran here, its client is told what it did, whether or not that was recorded.
        ours.unwrap_or_else(|| Ok(answer_for(told)))
    }
}

impl Display for Retryable {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the response is retryable")
    }
}

/// Gives what to record, and what to reply.
async fn handle<B, E>(
    handler: impl Future<Output = Result<Response<B>, E>>,
    limits: Limits,
) -> (Result<Bytes, Retryable>, Reply<B, E>)
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let to_the_end = async {
        let response = handler.await?;
        if Finality::of(&response) == Finality::Retryable {
            return Ok((Err(Retryable), untouched(response)));
        }
        let (record, response) = keep(response, limits.response_size).await;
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
    let (record, response) = keep(failure, usize::MAX).await;
    (Ok(record), error.map_or(Ok(response), Err))
}

fn answer_for<B, S>(
    told: Result<Done<Bytes>, LeaseError<Bytes, Retryable, S>>,
) -> Response<ResponseBody<B>> {
    let (status, detail) = match told {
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
