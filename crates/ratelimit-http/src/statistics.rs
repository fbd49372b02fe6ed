//! Counters of what a limiter has done since it was created.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ratelimit::Outcome;

use crate::Rule;

/// A snapshot of a limiter's counters.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The counters of each current rule, in the order of the rules.
    pub rules: Vec<RuleStatistics>,
    /// Calls to Redis that failed.
    pub store_errors: u64,
    /// Requests that may have been counted against a proxy's address and not their client's. If
    /// this grows, check `trusted_proxies`.
    pub unattributed: u64,
    /// How many times rules were loaded from a [`RulesSource`](crate::RulesSource). Following a
    /// file loads it once at the start.
    pub reloads: u64,
    /// How many times new rules were rejected, and the old ones kept.
    pub reload_errors: u64,
}

/// A snapshot of one rule's counters. A request that this rule allowed but another refused is not
/// in any of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleStatistics {
    /// The rule's name.
    pub rule: String,
    /// Whether it is a [shadow rule](Rule::shadow).
    pub is_shadow: bool,
    /// Requests that the rule allowed and charged for.
    pub allowed: u64,
    /// Requests that were over the limit. A shadow rule counts these without refusing them.
    pub refused: u64,
    /// Requests that the rule allowed without a check, because Redis failed.
    pub failed_open: u64,
    /// Requests that the rule refused without a check, because Redis failed.
    pub failed_closed: u64,
}

/// The live counters behind a [`RuleStatistics`].
#[derive(Debug, Default)]
pub(crate) struct RuleCounters {
    allowed: AtomicU64,
    refused: AtomicU64,
    failed_open: AtomicU64,
    failed_closed: AtomicU64,
}

impl RuleCounters {
    /// Counts this rule's outcome. `request_allowed` is the answer of all the rules together.
    #[inline]
    pub(crate) fn record(&self, outcome: &Outcome, request_allowed: bool) {
        let counter = match (outcome, outcome.decision()) {
            (_, Some(decision)) if !decision.allowed => &self.refused,
            (_, Some(_)) if request_allowed => &self.allowed,
            (Outcome::FailedOpen, _) if request_allowed => &self.failed_open,
            (Outcome::FailedClosed, _) => &self.failed_closed,
            _ => return,
        };
        counter.fetch_add(1, Relaxed);
    }

    pub(crate) fn snapshot(&self, rule: &Rule) -> RuleStatistics {
        RuleStatistics {
            rule: rule.name().into(),
            is_shadow: rule.is_shadow,
            allowed: self.allowed.load(Relaxed),
            refused: self.refused.load(Relaxed),
            failed_open: self.failed_open.load(Relaxed),
            failed_closed: self.failed_closed.load(Relaxed),
        }
    }
}
