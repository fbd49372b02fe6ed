//! The combined answer of all the rules that apply to a request.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, Response, StatusCode};
use problem_json::{problem, retry_after};
use ratelimit::Time;

use crate::Rule;
use crate::active_rules::ActiveRules;
use crate::headers::{self, seconds_rounded_up};
use crate::matches::{RuleOutcomes, all_allow, enforced_decisions, retry_wait};

/// The body of a rate-limited response: the inner service's body `B`, or the JSON of a refusal.
pub type ResponseBody<B> = problem_json::Body<B>;

/// The combined answer of all the rules that apply to a request: whether it may go ahead, and what
/// to tell the client.
#[derive(Debug)]
#[must_use = "a refused request must not go ahead"]
pub struct Verdict {
    /// The version of the rules that `outcomes` refers to.
    pub(crate) rules: Arc<ActiveRules>,
    pub(crate) outcomes: RuleOutcomes,
    pub(crate) client: Option<IpAddr>,
    /// The time just before the rules were checked. With any later time, `X-RateLimit-Reset` would
    /// fall just after a window's end, and be rounded up to the next second.
    pub(crate) checked_at: Time,
}

impl Verdict {
    /// Whether the request may go ahead, once its [`delay`](Self::delay) has passed.
    #[inline]
    pub fn allowed(&self) -> bool {
        all_allow(&self.outcomes)
    }

    /// How long the request must be held before it goes ahead. Only a leaky bucket delays requests.
    #[inline]
    pub fn delay(&self) -> Duration {
        let delays = enforced_decisions(&self.outcomes).map(|(_, decision)| decision.delay);
        delays.max().unwrap_or_default()
    }

    /// Sleeps for the [`delay`](Self::delay). This needs tokio's timer unless the delay is zero.
    pub async fn wait_for_delay(&self) {
        if !self.delay().is_zero() {
            tokio::time::sleep(self.delay()).await;
        }
    }

    /// The client's IP address. An IPv6 address is cut to the rules' `ipv6_prefix`.
    pub fn client(&self) -> Option<IpAddr> {
        self.client
    }

    /// The rules that refused the request, and the shadow rules that would have refused it.
    pub fn refusing_rules(&self) -> impl Iterator<Item = &Rule> {
        let refusals = self.outcomes.iter().filter(|it| !it.outcome.allowed());
        refusals.map(|it| self.rules.rule(it.rule_index))
    }

    /// Adds `RateLimit`, `RateLimit-Policy` and the three `X-RateLimit-` headers.
    pub fn write_headers(&self, headers: &mut HeaderMap) {
        headers::write(headers, &self.outcomes, &self.rules.header_texts, self.checked_at);
    }

    /// The response for a refused request, or `None` if the request is allowed.
    ///
    /// It is a 429 if a limit was reached, and otherwise a 503, because a rule failed closed while
    /// Redis was down.
    pub fn refusal<B>(&self) -> Option<Response<ResponseBody<B>>> {
        if self.allowed() {
            return None;
        }
        let refusals = || enforced_decisions(&self.outcomes).filter(|(_, it)| !it.allowed);
        let Some(wait) = refusals().filter_map(|(_, it)| retry_wait(it)).max() else {
            let detail = "A rate limit cannot be checked now.";
            return Some(retry_after(1, problem(StatusCode::SERVICE_UNAVAILABLE, detail, [])));
        };
        let seconds = seconds_rounded_up(wait);
        let names = refusals().map(|(index, _)| self.rules.rule(index).name()).collect();
        let detail = format!("A rate limit was reached. Try again in {seconds} s.");
        let response =
            problem(StatusCode::TOO_MANY_REQUESTS, &detail, [("violated-policies", names)]);
        Some(retry_after(seconds, response))
    }
}
