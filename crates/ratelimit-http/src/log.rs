//! The log lines that requests can cause.

use std::net::IpAddr;
use std::time::Duration;

use ratelimit::{Clock, Keyed, Quota, TokenBucket};
use tracing::Level;
use tracing::field::display;

use crate::address::ProxyWarning;
use crate::{NoAddress, Rule};

/// The `tracing` target of these lines, which is the same as that of the limiter's other lines.
const TARGET: &str = "ratelimit_http::limiter";
/// The shortest time between two log lines on the same topic.
const INTERVAL: Duration = Duration::from_secs(10);

/// A log that is itself rate limited, so that traffic cannot flood it.
///
/// It names rules and addresses only, because a header or a path may contain a secret.
#[derive(Debug)]
pub(crate) struct ThrottledLog {
    /// One token bucket per topic. A topic is a rule's name, or stands for one kind of warning.
    topics: Keyed<String>,
}

impl ThrottledLog {
    pub(crate) fn new(clock: Clock) -> Self {
        let quota = Quota::new(1, INTERVAL).expect("the count and the period are not zero");
        Self { topics: Keyed::with_clock(TokenBucket::new(quota), clock) }
    }

    pub(crate) fn over_limit(&self, rule: &Rule, client: Option<IpAddr>) {
        if tracing::enabled!(target: TARGET, Level::INFO) && self.may_log(rule.name()) {
            let client = client.map(display);
            let shadow = rule.is_shadow();
            tracing::info!(target: TARGET, rule = rule.name(), shadow, client, "over the limit");
        }
    }

    #[cold]
    pub(crate) fn proxy_warning(&self, warning: ProxyWarning, peer: Option<IpAddr>) {
        let message = match warning {
            ProxyWarning::UntrustedProxy => {
                "X-Forwarded-For was ignored. If this peer is your proxy, all its clients count as \
                 one: add it to trusted_proxies"
            }
            ProxyWarning::NoClientAddress => {
                "a trusted proxy named no client, so all its clients count as one: have it send \
                 X-Forwarded-For"
            }
        };
        if self.may_log(message) {
            tracing::warn!(target: TARGET, peer = peer.map(display), "{message}");
        }
    }

    #[cold]
    pub(crate) fn no_address(&self, error: &NoAddress) {
        // A rule's name cannot contain quotes, so no rule shares this topic.
        if self.may_log("\"no address\"") {
            tracing::error!(target: TARGET, "{error}");
        }
    }

    fn may_log(&self, topic: &str) -> bool {
        self.topics.check(topic).allowed
    }
}
