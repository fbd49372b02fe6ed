//! The future that the rate limit service returns.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use http::Response;
use pin_project_lite::pin_project;

use crate::{ResponseBody, Verdict};

pin_project! {
    /// The response future of [`RateLimit`](crate::RateLimit). `F` is the inner service's future,
    /// `B` its response body, and `E` its error.
    pub struct ResponseFuture<F, B, E> {
        #[pin]
        state: State<F, B, E>,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<F, B, E> {
        // The request was allowed at once, and the inner service has been called. This is the
        // common case, and it needs no allocation. `verdict` is `None` if quota headers are off.
        Allowed { #[pin] future: F, verdict: Option<Verdict> },
        // The request is refused, is delayed, or is waiting for Redis.
        Boxed { future: BoxFuture<'static, Result<Response<ResponseBody<B>>, E>> },
    }
}

impl<F, B, E> ResponseFuture<F, B, E> {
    /// Waits for the inner service's `future`, and adds the quota headers of `verdict`, if any.
    pub(crate) fn allowed(future: F, verdict: Option<Verdict>) -> Self {
        Self { state: State::Allowed { future, verdict } }
    }

    /// Waits for a `future` that makes the whole response.
    pub(crate) fn boxed(
        future: impl Future<Output = Result<Response<ResponseBody<B>>, E>> + Send + 'static,
    ) -> Self {
        Self { state: State::Boxed { future: Box::pin(future) } }
    }
}

impl<F: Future<Output = Result<Response<B>, E>>, B, E> Future for ResponseFuture<F, B, E> {
    type Output = Result<Response<ResponseBody<B>>, E>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        match self.project().state.project() {
            StateProjection::Allowed { future, verdict } => {
                let mut response = ready!(future.poll(context))?;
                if let Some(verdict) = verdict {
                    verdict.write_headers(response.headers_mut());
                }
                Poll::Ready(Ok(response.map(ResponseBody::Left)))
            }
            StateProjection::Boxed { future } => future.as_mut().poll(context),
        }
    }
}

impl<F, B, E> fmt::Debug for ResponseFuture<F, B, E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}
