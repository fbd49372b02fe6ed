//! The tower layer.

use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::future::{BoxFuture, Either};
use http::{Response, StatusCode};
use problem_json::{Body, problem};
use tower::{Layer, Service};

use crate::limiter::Check;
use crate::{Rule, RuleLimiter, Rules, RulesError, Verdict};

/// Refuses requests that are over a limit with a 429, and adds the quota headers to each response.
///
/// Its clones, and all the services that it wraps, share one set of counts.
#[derive(Debug, Clone)]
#[must_use]
pub struct RateLimitLayer {
    limiter: RuleLimiter,
    shows_quota: bool,
}

impl RateLimitLayer {
    /// A layer that goes by the rules of `limiter`.
    pub fn new(limiter: RuleLimiter) -> Self {
        Self { limiter, shows_quota: true }
    }

    /// A token bucket such as `"5/min"` for each client's address, counted in this process.
    ///
    /// # Errors
    /// If `quota` does not parse.
    pub fn per_ip(quota: &str) -> Result<Self, RulesError> {
        let quota: crate::Quota = quota.parse()?;
        Ok(Self::new(RuleLimiter::new(Rules::new([Rule::new(format!("{quota}"), quota)])?)))
    }

    /// Believes `X-Forwarded-For` from peers in these networks, whenever the rules list no proxies.
    ///
    /// # Errors
    /// If one is not a [`Network`](crate::Network).
    pub fn trusted_proxies(self, networks: &[&str]) -> Result<Self, RulesError> {
        self.limiter
            .trust_proxies(networks.iter().map(|it| it.parse()).collect::<Result<_, _>>()?)?;
        Ok(self)
    }

    /// Tells clients nothing about their quota, but for `Retry-After` on a refusal.
    pub fn without_quota_headers(self) -> Self {
        Self { shows_quota: false, ..self }
    }
}

impl<S> Layer<S> for RateLimitLayer {
    type Service = RateLimit<S>;

    fn layer(&self, inner: S) -> RateLimit<S> {
        RateLimit { inner, layer: self.clone() }
    }
}

/// The service of a [`RateLimitLayer`].
#[derive(Debug, Clone)]
pub struct RateLimit<S> {
    inner: S,
    layer: RateLimitLayer,
}

impl<S, In, Out> Service<http::Request<In>> for RateLimit<S>
where
    S: Service<http::Request<In>, Response = Response<Out>, Future: Send> + Clone + Send + 'static,
    In: Send + 'static,
    Out: Send + 'static,
{
    type Response = Response<Body<Out>>;
    type Error = S::Error;
    type Future = Either<Stamped<S::Future>, BoxFuture<'static, Result<Self::Response, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<In>) -> Self::Future {
        let shows_quota = self.layer.shows_quota;
        let check = match self.layer.limiter.start(&(&request).into()) {
            Ok(Check::Done(verdict)) if verdict.allowed() && verdict.delay().is_zero() => {
                let verdict = shows_quota.then_some(verdict);
                return Either::Left(Stamped { future: self.inner.call(request), verdict });
            }
            Ok(check) => check,
            Err(error) => {
                let response = problem(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string(), []);
                return Either::Right(Box::pin(async { Ok(response) }));
            }
        };
        // The one that was polled is the one that is ready.
        let clone = self.inner.clone();
        let mut inner = mem::replace(&mut self.inner, clone);
        Either::Right(Box::pin(async move {
            let verdict = check.verdict().await;
            let mut response = match verdict.refusal() {
                Some(refusal) => refusal,
                None => {
                    verdict.wait_for_turn().await;
                    inner.call(request).await?.map(Body::Left)
                }
            };
            if shows_quota {
                verdict.write_headers(response.headers_mut());
            }
            Ok(response)
        }))
    }
}

pin_project_lite::pin_project! {
    /// The future of a request that was allowed at once.
    #[derive(Debug)]
    pub struct Stamped<F> {
        #[pin]
        future: F,
        verdict: Option<Verdict>,
    }
}

impl<F: Future<Output = Result<Response<B>, E>>, B, E> Future for Stamped<F> {
    type Output = Result<Response<Body<B>>, E>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let mut response = ready!(this.future.poll(context))?;
        if let Some(verdict) = this.verdict {
            verdict.write_headers(response.headers_mut());
        }
        Poll::Ready(Ok(response.map(Body::Left)))
    }
}
