//! The layer: its settings, and which requests it takes up.

use std::fmt::Display;
use std::mem;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use http::{Method, Request, Response, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, Either, LengthLimitError, Limited};
use idempotency::{Duplicates, Lease, Store};
use problem_json::problem;
use tokio::time::Sleep;
use tower::{BoxError, Layer, Service};

use crate::exchange::Exchange;
use crate::response::untouched;
use crate::unstoppable::Unstoppable;
use crate::{Callers, Embedded, IdempotencyKey, ResponseBody, key};

/// Runs a request once for its `Idempotency-Key`. Its clones share one store.
///
/// It reads a request's whole body, and its response's, so it is not for streams.
#[derive(Debug)]
#[must_use]
pub struct IdempotencyLayer<St = Embedded> {
    callers: Callers,
    pub(crate) store: Arc<St>,
    lease: Option<Duration>,
    is_optional: bool,
    pub(crate) limits: Limits,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    request_size: usize,
    pub(crate) response_size: usize,
    pub(crate) run_time: Duration,
}

impl IdempotencyLayer {
    /// A layer whose records are in this process, for 24 hours.
    pub fn new(callers: Callers) -> Self {
        Self::with_store(callers, Embedded::default())
    }
}

impl<St> IdempotencyLayer<St> {
    /// A layer on a `RedisStore`, or on an [`Embedded`] store with other settings.
    pub fn with_store(callers: Callers, store: St) -> Self {
        let limits = Limits {
            request_size: 2 << 20,
            response_size: 1 << 20,
            run_time: Duration::from_mins(10),
        };
        Self { callers, store: Arc::new(store), lease: None, is_optional: false, limits }
    }

    /// Lets a `POST` or `PATCH` with no key through, as it would go without this layer.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Sets the most bytes in the body of a request that has a key. It is 2 MiB by default.
    pub fn max_request_size(self, bytes: usize) -> Self {
        Self { limits: Limits { request_size: bytes, ..self.limits }, ..self }
    }

    /// Sets the most bytes of a response's body that are kept. It is 1 MiB by default.
    ///
    /// A larger one, or one that fails or has trailers, still goes to its first client. A retry gets a
    /// 410, and the handler does not run again.
    pub fn max_response_size(self, bytes: usize) -> Self {
        Self { limits: Limits { response_size: bytes, ..self.limits }, ..self }
    }

    /// Sets how long a handler and its response may take, 10 minutes by default. It is then stopped,
    /// with a final 500. A timeout outside this layer only stops the waiting.
    pub fn max_run_time(self, time: Duration) -> Self {
        Self { limits: Limits { run_time: time, ..self.limits }, ..self }
    }

    /// Sets how long a key in a shared store stays claimed after its server has died. It is 30 s by
    /// default, and on Redis at least 2 s.
    pub fn lease(self, length: Duration) -> Self {
        Self { lease: Some(length), ..self }
    }

    pub(crate) fn terms(&self) -> Lease<Sleep> {
        self.lease
            .into_iter()
            .fold(Lease::new(tokio::time::sleep).duplicates(Duplicates::Refuse), Lease::length)
    }

    fn takes_up<B>(&self, request: &Request<B>) -> bool {
        let needs_a_key =
            matches!(*request.method(), Method::POST | Method::PATCH) && !self.is_optional;
        let has_one = !request.method().is_safe() && request.headers().contains_key(key::HEADER);
        // With the extension, an outer layer has taken it up already.
        (needs_a_key || has_one) && request.extensions().get::<IdempotencyKey>().is_none()
    }

    /// Nothing is claimed until the whole request has come.
    async fn read<B: Body<Error: Into<BoxError>>>(
        &self,
        request: Request<B>,
    ) -> Result<Exchange, (StatusCode, String)> {
        let bad = |detail: &str| (StatusCode::BAD_REQUEST, detail.to_owned());
        let (head, body) = request.into_parts();
        let id = key::parse(&head.headers).ok_or_else(|| {
            bad("This request needs one Idempotency-Key header, of 1 to 255 ASCII characters.")
        })?;
        let scope = self.callers.scope(&head);
        let scope = scope.ok_or_else(|| {
            bad("An Idempotency-Key needs a known caller: send your credentials.")
        })?;
        match Limited::new(body, self.limits.request_size).collect().await {
            Ok(body) => Ok(Exchange { scope, id, head, body: body.to_bytes() }),
            Err(error) if error.is::<LengthLimitError>() => Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("The body is over {} bytes.", self.limits.request_size),
            )),
            Err(_) => Err(bad("The body could not be read.")),
        }
    }
}

impl<St> Clone for IdempotencyLayer<St> {
    fn clone(&self) -> Self {
        Self { callers: self.callers.clone(), store: Arc::clone(&self.store), ..*self }
    }
}

impl<S, St> Layer<S> for IdempotencyLayer<St> {
    type Service = Idempotent<S, St>;

    fn layer(&self, inner: S) -> Self::Service {
        Idempotent { inner, layer: Arc::new(self.clone()) }
    }
}

/// The service of an [`IdempotencyLayer`].
#[derive(Debug)]
pub struct Idempotent<S, St = Embedded> {
    inner: S,
    layer: Arc<IdempotencyLayer<St>>,
}

impl<S: Clone, St> Clone for Idempotent<S, St> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), layer: Arc::clone(&self.layer) }
    }
}

impl<S, St, In, Out> Service<Request<In>> for Idempotent<S, St>
where
    S: Service<Request<problem_json::Body<In>>, Response = Response<Out>> + Clone + Send + 'static,
    S::Future: Send,
    S::Error: Send,
    St: Store<Value = Bytes, Error: Display + Send> + Send + Sync + 'static,
    In: Body<Data: Send, Error: Into<BoxError>> + Send + 'static,
    Out: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<ResponseBody<Out>>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Self::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        if !self.layer.takes_up(&request) {
            return self.inner.call(request.map(Either::Left)).map_ok(untouched).boxed();
        }
        // The one that was polled is the one that is ready.
        let clone = self.clone();
        let Self { mut inner, layer } = mem::replace(self, clone);
        Box::pin(async move {
            let exchange = match layer.read(request).await {
                Ok(exchange) => exchange,
                Err((status, detail)) => return Ok(problem(status, &detail, [])),
            };
            let handler = move |head, body: Bytes| {
                inner.call(Request::from_parts(head, Either::Right(body.into())))
            };
            Unstoppable::new(async move { exchange.run(&layer, handler).await }).await
        })
    }
}
