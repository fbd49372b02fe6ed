//! A limit on requests in progress.

use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use http::{Request, Response, StatusCode};
use http_body::{Frame, SizeHint};
use problem_json::{Body, problem, retry_after};
use ratelimit::{Concurrency, Permit};
use tower::{Layer, Service};

/// Lets only so many requests be in progress, each until its response's body has ended or is dropped.
///
/// A request that finds the permits taken and the queue full gets a 429.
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
    /// All the services that it wraps share these permits.
    pub fn new(permits: Concurrency) -> Self {
        Self(permits)
    }
}

impl<S> Layer<S> for ConcurrencyLayer {
    type Service = ConcurrencyLimit<S>;

    fn layer(&self, inner: S) -> ConcurrencyLimit<S> {
        ConcurrencyLimit { inner, permits: self.0.clone() }
    }
}

/// The service of a [`ConcurrencyLayer`].
#[derive(Debug, Clone)]
pub struct ConcurrencyLimit<S> {
    inner: S,
    permits: Concurrency,
}

impl<S, In, Out> Service<Request<In>> for ConcurrencyLimit<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send> + Clone + Send + 'static,
    In: Send + 'static,
{
    type Response = Response<Body<Permitted<Out>>>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Self::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let (turn, clone) = (self.permits.acquire(), self.inner.clone());
        let mut inner = mem::replace(&mut self.inner, clone);
        Box::pin(async move {
            let Ok(permit) = turn.await else { return Ok(busy()) };
            let response = inner.call(request).await?;
            Ok(response.map(|body| Body::Left(Permitted { body, permit: Some(permit) })))
        })
    }
}

fn busy<B>() -> Response<Body<B>> {
    retry_after(1, problem(StatusCode::TOO_MANY_REQUESTS, "Too many requests are in progress.", []))
}

pin_project_lite::pin_project! {
    /// A body that holds its request's permit.
    #[derive(Debug)]
    pub struct Permitted<B> {
        #[pin]
        body: B,
        permit: Option<Permit>,
    }
}

impl<B: http_body::Body> http_body::Body for Permitted<B> {
    type Data = B::Data;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, B::Error>>> {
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
