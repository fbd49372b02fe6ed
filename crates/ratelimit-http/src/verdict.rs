//! What the rules together say about a request.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http::header::RETRY_AFTER;
use http::{HeaderMap, Response, StatusCode};
use problem_json::{Body, problem};
use ratelimit::{Decision, Outcome, Time};

use crate::Rule;
use crate::counts::Outcomes;
use crate::headers::{self, whole_seconds};
use crate::table::Table;

/// Whether a request may go, and what its sender is to be told.
#[derive(Debug)]
#[must_use = "a refused request must not go ahead"]
pub struct Verdict {
    pub(crate) table: Arc<Table>,
    pub(crate) outcomes: Outcomes,
    pub(crate) client: Option<IpAddr>,
    /// From just before the decision, so that a window's end is not rounded up a second too far.
    pub(crate) now: Time,
}

impl Verdict {
    /// Whether the request may go, after its [`delay`](Self::delay).
    pub fn allowed(&self) -> bool {
        self.enforced().all(|(_, outcome)| outcome.allowed())
    }

    /// How long until its turn in a leaky bucket.
    pub fn delay(&self) -> Duration {
        self.decisions().map(|(_, decision)| decision.delay).max().unwrap_or_default()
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

    /// What each rule that applies said, shadows too.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Rule, &Outcome)> {
        self.outcomes.iter().map(|(rule, outcome)| (self.table.rule(*rule), outcome))
    }

    /// Adds `RateLimit`, `RateLimit-Policy` and the three `X-RateLimit-` headers.
    pub fn write_headers(&self, headers: &mut HeaderMap) {
        let figures = self.decisions().map(|(rule, decision)| (&self.table.labels[rule], decision));
        headers::write(headers, figures, self.now);
    }

    /// The 429, or the 503 of a rule that denies while Redis is down. `None` if the request may go.
    pub fn refusal<B>(&self) -> Option<Response<Body<B>>> {
        if self.allowed() {
            return None;
        }
        let refusals = || self.decisions().filter(|(_, decision)| !decision.allowed);
        let wait = refusals().filter_map(|(_, decision)| decision.retry_after).max();
        let seconds = wait.map_or(1, whole_seconds);
        let mut response = if wait.is_some() {
            let rules = refusals().map(|(rule, _)| self.table.rule(rule).name()).collect();
            let detail = format!("A rate limit was reached. Try again in {seconds} s.");
            problem(StatusCode::TOO_MANY_REQUESTS, &detail, [("violated-policies", rules)])
        } else {
            problem(StatusCode::SERVICE_UNAVAILABLE, "A rate limit cannot be checked now.", [])
        };
        response.headers_mut().insert(RETRY_AFTER, seconds.into());
        Some(response)
    }

    fn enforced(&self) -> impl Iterator<Item = &(usize, Outcome)> + Clone {
        self.outcomes.iter().filter(|(rule, _)| !self.table.rule(*rule).is_shadow)
    }

    fn decisions(&self) -> impl Iterator<Item = (usize, &Decision)> + Clone {
        self.enforced().filter_map(|(rule, outcome)| Some((*rule, outcome.decision()?)))
    }
}
