//! A tower layer that limits how many requests are in progress at once, with a semaphore.

use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response, StatusCode};
use http_body::{Body, Frame, SizeHint};
use problem_json::{problem, retry_after};
use ratelimit::{Concurrency, Permit};
use tower::{BoxError, Layer, Service};

/// Limits how many requests are in progress at once.
///
/// Each request takes a permit from a semaphore, and holds it until the response's body has ended or
/// is dropped. If no permit is free and the semaphore's queue is full, the request gets a 429.
///
/// ```
/// use ratelimit_http::{Concurrency, ConcurrencyLayer};
///
/// let exports = ConcurrencyLayer::new(Concurrency::with_queue(4, 16)?);
/// let app: axum::Router = axum::Router::new().layer(exports);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct ConcurrencyLayer(Concurrency);

impl ConcurrencyLayer {
    /// A layer that takes its permits from `semaphore`. All the services that it wraps share them.
    pub fn new(semaphore: Concurrency) -> Self {
        Self(semaphore)
    }
}

impl<S> Layer<S> for ConcurrencyLayer {
    type Service = ConcurrencyLimit<S>;

    fn layer(&self, inner: S) -> ConcurrencyLimit<S> {
        ConcurrencyLimit { inner, semaphore: self.0.clone() }
    }
}

/// The service that a [`ConcurrencyLayer`] wraps around an inner service.
#[derive(Debug, Clone)]
pub struct ConcurrencyLimit<S> {
    inner: S,
    semaphore: Concurrency,
}

impl<S, In, Out> Service<Request<In>> for ConcurrencyLimit<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send> + Clone + Send + 'static,
    In: Send + 'static,
{
    type Response = Response<ResponseBody<Out>>;
    type Error = S::Error;
    type Future = ResponseFuture<Out, S::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let acquire = self.semaphore.acquire();
        // `poll_ready` was called on `self.inner`, and a clone of it may not be ready. So the future
        // takes the original, and the clone stays here.
        let clone = self.inner.clone();
        let mut inner = mem::replace(&mut self.inner, clone);
        Box::pin(async move {
            let Ok(permit) = acquire.await else { return Ok(too_many_requests()) };
            let response = inner.call(request).await?;
            Ok(response.map(|body| ResponseBody {
                body: problem_json::Body::Left(body),
                permit: Some(permit),
            }))
        })
    }
}

fn too_many_requests<B>() -> Response<ResponseBody<B>> {
    let response = problem(StatusCode::TOO_MANY_REQUESTS, "Too many requests are in progress.", []);
    retry_after(1, response).map(|body| ResponseBody { body, permit: None })
}

/// The response future of [`ConcurrencyLimit`], for an inner service with body `B` and error `E`.
pub type ResponseFuture<B, E> = BoxFuture<'static, Result<Response<ResponseBody<B>>, E>>;

pin_project_lite::pin_project! {
    /// The response body of [`ConcurrencyLimit`]: the inner service's body `B`, which releases the
    /// request's permit when it ends, or the JSON of a refusal.
    #[derive(Debug)]
    pub struct ResponseBody<B> {
        #[pin]
        body: problem_json::Body<B>,
        permit: Option<Permit>,
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>>> Body for ResponseBody<B> {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let mut this = self.project();
        let frame = ready!(this.body.as_mut().poll_frame(context));
        if !matches!(frame, Some(Ok(_))) || this.body.is_end_stream() {
            *this.permit = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
