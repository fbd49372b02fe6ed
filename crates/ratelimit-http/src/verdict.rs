//! What the rules together say about a request.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, Response, StatusCode};
use problem_json::{Body, problem, retry_after};
use ratelimit::Time;

use crate::Rule;
use crate::finding::{Finding, Findings, Stance, all_allow};
use crate::headers::{self, whole_seconds};
use crate::table::Table;

/// Whether a request may go, and what its sender is to be told.
#[derive(Debug)]
#[must_use = "a refused request must not go ahead"]
pub struct Verdict {
    pub(crate) table: Arc<Table>,
    pub(crate) findings: Findings,
    pub(crate) client: Option<IpAddr>,
    /// From just before the decision, so that a window's end is not rounded up a second too far.
    pub(crate) now: Time,
}

impl Verdict {
    /// Whether the request may go, after its [`delay`](Self::delay).
    #[inline]
    pub fn allowed(&self) -> bool {
        all_allow(&self.findings)
    }

    /// How long until its turn in a leaky bucket.
    #[inline]
    pub fn delay(&self) -> Duration {
        self.shown(Stance::Allowed).map(Finding::wait).max().unwrap_or_default()
    }

    /// Waits out the [`delay`](Self::delay), on tokio's timer if there is one to wait.
    pub async fn wait_for_turn(&self) {
        if !self.delay().is_zero() {
            tokio::time::sleep(self.delay()).await;
        }
    }

    /// The client's address, or for IPv6 its network.
    pub fn client(&self) -> Option<IpAddr> {
        self.client
    }

    /// The rules that are against the request, with shadows that would have been.
    pub fn objections(&self) -> impl Iterator<Item = &Rule> {
        self.findings.iter().filter(|it| it.objects()).map(|it| self.table.rule(it.rule))
    }

    /// Adds `RateLimit`, `RateLimit-Policy` and the three `X-RateLimit-` headers.
    pub fn write_headers(&self, headers: &mut HeaderMap) {
        headers::write(headers, &self.findings, &self.table.labels, self.now);
    }

    /// The 429, or the 503 of a rule that denies while Redis is down. `None` if the request may go.
    pub fn refusal<B>(&self) -> Option<Response<Body<B>>> {
        if self.allowed() {
            return None;
        }
        let wait = self.shown(Stance::Refused).map(Finding::wait).max();
        let seconds = wait.map_or(1, whole_seconds);
        let response = if wait.is_some() {
            let rules =
                self.shown(Stance::Refused).map(|it| self.table.rule(it.rule).name()).collect();
            let detail = format!("A rate limit was reached. Try again in {seconds} s.");
            problem(StatusCode::TOO_MANY_REQUESTS, &detail, [("violated-policies", rules)])
        } else {
            problem(StatusCode::SERVICE_UNAVAILABLE, "A rate limit cannot be checked now.", [])
        };
        Some(retry_after(seconds, response))
    }

    #[inline]
    fn shown(&self, stance: Stance) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |it| it.stance == stance && !it.is_shadow)
    }
}
