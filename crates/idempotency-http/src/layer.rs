//! The tower layer and its service: their settings, and which requests they apply to.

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

use crate::keyed_request::{KeyedRequest, Limits};
use crate::response::pass_through;
use crate::spawn_on_drop::SpawnOnDrop;
use crate::{Callers, Embedded, IdempotencyKey, ResponseBody, key};

/// A tower layer that runs a request once per `Idempotency-Key`. Its clones share one store.
///
/// It buffers the whole body of the request and of the response, so it does not suit streams.
#[derive(Debug)]
#[must_use]
pub struct IdempotencyLayer<St = Embedded> {
    callers: Callers,
    store: Arc<St>,
    lease_length: Option<Duration>,
    is_optional: bool,
    limits: Limits,
}

impl IdempotencyLayer {
    /// Creates a layer that keeps its records in this process, for 24 hours.
    pub fn new(callers: Callers) -> Self {
        Self::with_store(callers, Embedded::default())
    }
}

impl<St> IdempotencyLayer<St> {
    /// Creates a layer on any [`Store`], such as a `RedisStore` or an [`Embedded`] with other settings.
    pub fn with_store(callers: Callers, store: St) -> Self {
        let limits = Limits {
            request_size: 2 << 20,
            response_size: 1 << 20,
            run_time: Duration::from_mins(10),
        };
        Self { callers, store: Arc::new(store), lease_length: None, is_optional: false, limits }
    }

    /// Passes a `POST` or `PATCH` that has no key to the handler, instead of answering 400.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Sets the largest body, in bytes, of a request that has a key. It is 2 MiB by default, and a
    /// larger request gets 413.
    pub fn max_request_size(self, bytes: usize) -> Self {
        Self { limits: Limits { request_size: bytes, ..self.limits }, ..self }
    }

    /// Sets the largest response body, in bytes, that is stored. It is 1 MiB by default.
    ///
    /// A body that is larger, fails or has trailers still goes to its first client. A retry then gets
    /// 410, and the handler does not run again.
    pub fn max_response_size(self, bytes: usize) -> Self {
        Self { limits: Limits { response_size: bytes, ..self.limits }, ..self }
    }

    /// Sets how long the handler may take, including its response's body. It is 10 minutes by default.
    /// After that the handler is cancelled, and a final 500 is stored.
    ///
    /// A timeout layer outside this one does not cancel the handler. It only stops waiting for it.
    pub fn max_run_time(self, time: Duration) -> Self {
        Self { limits: Limits { run_time: time, ..self.limits }, ..self }
    }

    /// Sets the length of the lease, which is how long a key in a shared store stays claimed after its
    /// server has died. It is 30 s by default, and on Redis at least 2 s.
    pub fn lease(self, length: Duration) -> Self {
        Self { lease_length: Some(length), ..self }
    }

    fn build_lease(&self) -> Lease<Sleep> {
        let lease = Lease::new(tokio::time::sleep).duplicates(Duplicates::Refuse);
        match self.lease_length {
            Some(length) => lease.length(length),
            None => lease,
        }
    }

    /// Whether the layer handles this request, as opposed to passing it straight to the inner service.
    fn applies_to<B>(&self, request: &Request<B>) -> bool {
        let needs_a_key =
            matches!(*request.method(), Method::POST | Method::PATCH) && !self.is_optional;
        let has_one = !request.method().is_safe() && request.headers().contains_key(key::HEADER);
        // If the extension is there, an outer idempotency layer has already claimed the key.
        (needs_a_key || has_one) && request.extensions().get::<IdempotencyKey>().is_none()
    }

    /// Reads the key, the caller and the whole body, or returns the status and detail of an error. The
    /// key is claimed only afterwards, so an upload that is slow or breaks off does not hold it.
    async fn read<B: Body<Error: Into<BoxError>>>(
        &self,
        request: Request<B>,
    ) -> Result<KeyedRequest, (StatusCode, String)> {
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
            Ok(body) => Ok(KeyedRequest { scope, id, head, body: body.to_bytes() }),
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

/// The future of an [`Idempotent`] service whose inner service has the body `B` and the error `E`.
pub type ResponseFuture<B, E> = BoxFuture<'static, Result<Response<ResponseBody<B>>, E>>;

/// The service that an [`IdempotencyLayer`] wraps around an inner service `S`.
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
    type Future = ResponseFuture<Out, S::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        if !self.layer.applies_to(&request) {
            return self.inner.call(request.map(Either::Left)).map_ok(pass_through).boxed();
        }
        // `poll_ready` was called on `self`, so the future must take that service and leave the clone.
        let clone = self.clone();
        let Self { mut inner, layer } = mem::replace(self, clone);
        Box::pin(async move {
            let request = match layer.read(request).await {
                Ok(request) => request,
                Err((status, detail)) => return Ok(problem(status, &detail, [])),
            };
            let handler = move |head, body: Bytes| {
                inner.call(Request::from_parts(head, Either::Right(body.into())))
            };
            SpawnOnDrop::new(async move {
                request.run(&*layer.store, layer.build_lease(), layer.limits, handler).await
            })
            .await
        })
    }
}
