//! The tower layer and service that apply rate limits.

use std::mem;
use std::task::{Context, Poll};

use http::{Response, StatusCode};
use problem_json::problem;
use tower::{Layer, Service};

use crate::limiter::Check;
use crate::{Quota, ResponseBody, ResponseFuture, Rule, RuleLimiter, Rules, RulesError};

/// Refuses requests that are over a limit with a 429, and adds the quota headers to each response.
///
/// Its clones, and all the services that it wraps, share one set of counts.
#[derive(Debug, Clone)]
#[must_use]
pub struct RateLimitLayer {
    limiter: RuleLimiter,
    sends_quota_headers: bool,
}

impl RateLimitLayer {
    /// A layer that applies the rules of `limiter`.
    pub fn new(limiter: RuleLimiter) -> Self {
        Self { limiter, sends_quota_headers: true }
    }

    /// A layer with one token bucket per client IP address, kept in this process's memory. `quota`
    /// is text such as `"5/min"`.
    ///
    /// # Errors
    /// If `quota` does not parse.
    pub fn per_ip(quota: &str) -> Result<Self, RulesError> {
        let quota: Quota = quota.parse()?;
        Ok(Self::new(RuleLimiter::new(Rules::new([Rule::new(format!("{quota}"), quota)])?)))
    }

    /// Takes the client's address from `X-Forwarded-For` when the peer is in one of these networks.
    /// If the rules set `trusted_proxies`, that setting is used instead.
    ///
    /// # Errors
    /// If an item does not parse as a [`Network`](crate::Network).
    pub fn trusted_proxies(self, networks: &[&str]) -> Result<Self, RulesError> {
        let networks = networks.iter().map(|it| it.parse()).collect::<Result<_, _>>()?;
        self.limiter.trust_proxies(networks)?;
        Ok(self)
    }

    /// Leaves out the `RateLimit` and `X-RateLimit-` headers. A refusal still has `Retry-After`.
    pub fn without_quota_headers(self) -> Self {
        Self { sends_quota_headers: false, ..self }
    }
}

impl<S> Layer<S> for RateLimitLayer {
    type Service = RateLimit<S>;

    fn layer(&self, inner: S) -> RateLimit<S> {
        RateLimit { inner, layer: self.clone() }
    }
}

/// The service that a [`RateLimitLayer`] wraps around an inner service.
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
    type Response = Response<ResponseBody<Out>>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future, Out, S::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<In>) -> Self::Future {
        let sends_quota_headers = self.layer.sends_quota_headers;
        let check = match self.layer.limiter.start_check(&(&request).into()) {
            Ok(Check::Done(verdict)) if verdict.allowed() && verdict.delay().is_zero() => {
                let verdict = sends_quota_headers.then_some(verdict);
                return ResponseFuture::allowed(self.inner.call(request), verdict);
            }
            Ok(check) => check,
            Err(error) => {
                let response = problem(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string(), []);
                return ResponseFuture::boxed(async { Ok(response) });
            }
        };
        // `poll_ready` was called on `self.inner`, and a clone of it may not be ready. So the future
        // takes the original, and the clone stays here.
        let clone = self.inner.clone();
        let mut inner = mem::replace(&mut self.inner, clone);
        ResponseFuture::boxed(async move {
            let verdict = check.verdict().await;
            let mut response = match verdict.refusal() {
                Some(refusal) => refusal,
                None => {
                    verdict.wait_for_delay().await;
                    inner.call(request).await?.map(ResponseBody::Left)
                }
            };
            if sends_quota_headers {
                verdict.write_headers(response.headers_mut());
            }
            Ok(response)
        })
    }
}
