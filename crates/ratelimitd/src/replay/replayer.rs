//! Checks logged requests against the rules, on a clock that follows the log's timestamps.

use axum::http::HeaderMap;
use checked_sync::block_on;
use ratelimit::{ManualClock, Time};
use ratelimit_http::{KeyPart, Peer, Request, Rule, RuleLimiter, Rules};

use super::entry::{Entry, LOGGED_HEADERS};
use super::report::Report;

pub struct Replayer {
    clock: ManualClock,
    limiter: RuleLimiter,
    /// The current request's headers. The map is reused to save an allocation per line.
    headers: HeaderMap,
    pub report: Report,
}

impl Replayer {
    pub fn new(rules: Rules) -> Self {
        let keyed_by_address = rules.rules().iter().filter(|rule| needs_unlogged_header(rule));
        let report = Report::new(keyed_by_address.map(|rule| rule.name().into()).collect());
        let clock = ManualClock::new();
        let limiter = RuleLimiter::with_clock(rules, &clock);
        Self { clock, limiter, headers: HeaderMap::new(), report }
    }

    /// Checks the request on one line. The clock never goes back, so a line that is older than the
    /// previous one is checked at the previous one's time, and is counted as late.
    pub fn replay(&mut self, time: Time, line: &[u8]) {
        let Some(entry) = Entry::parse(line) else { return };
        self.report.late += u64::from(time < self.clock.now());
        self.clock.set(time.max(self.clock.now()));
        entry.write_headers(&mut self.headers);
        let (method, target) = entry.method_and_target();
        let request = Request {
            method,
            target: &target,
            headers: &self.headers,
            peer: entry.host.parse().map_or(Peer::Named(entry.host), Peer::Address),
            user: entry.user,
            tier: None,
        };
        let verdict = block_on(self.limiter.check(&request)).expect("the peer is known");
        self.report.count(&verdict, entry.host);
    }

    /// Completes the report with the limiter's own counters.
    pub fn finish(mut self) -> Report {
        self.report.statistics = self.limiter.statistics();
        self.report
    }
}

/// Whether the rule's key has a header that access logs do not record, such as an API key.
fn needs_unlogged_header(rule: &Rule) -> bool {
    let is_unlogged =
        |part: &KeyPart| matches!(part, KeyPart::Header(name) if !LOGGED_HEADERS.contains(name));
    rule.key_parts().iter().any(is_unlogged)
}
