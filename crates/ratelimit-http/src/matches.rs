//! The rules that apply to a request, before and after they are checked.
//!
//! A rule is either enforced or a shadow rule. A shadow rule counts and logs what it would refuse,
//! but never refuses a request.

use std::time::Duration;

use ratelimit::{Decision, Outcome};
use smallvec::SmallVec;

use crate::client::ClientKey;

/// The rules that apply to one request, with the enforced rules before the shadow rules.
pub(crate) type Matches = SmallVec<[Match; 4]>;

/// A rule that applies to a request.
#[derive(Debug)]
pub(crate) struct Match {
    /// The rule's position in the active rules.
    pub(crate) rule_index: usize,
    pub(crate) is_shadow: bool,
    /// The key that the rule counts this client under.
    pub(crate) key: ClientKey,
}

impl Match {
    #[inline]
    pub(crate) fn with_outcome(&self, outcome: Outcome) -> RuleOutcome {
        RuleOutcome { rule_index: self.rule_index, is_shadow: self.is_shadow, outcome }
    }
}

/// Splits [`Matches`] into the enforced rules and the shadow rules.
#[inline]
pub(crate) fn split_enforced(matches: &[Match]) -> (&[Match], &[Match]) {
    matches.split_at(matches.iter().take_while(|it| !it.is_shadow).count())
}

/// The outcomes of one request. There is room for only one without allocating, because the list is
/// moved into the response's future, and a larger one would be slower to move.
pub(crate) type RuleOutcomes = SmallVec<[RuleOutcome; 1]>;

/// An [`Outcome`], and the rule that gave it.
#[derive(Debug)]
pub(crate) struct RuleOutcome {
    /// The rule's position in the active rules.
    pub(crate) rule_index: usize,
    pub(crate) is_shadow: bool,
    pub(crate) outcome: Outcome,
}

/// Whether every enforced rule allows the request.
#[inline]
pub(crate) fn all_allow(outcomes: &[RuleOutcome]) -> bool {
    outcomes.iter().all(|it| it.is_shadow || it.outcome.allowed())
}

/// The index and the decision of each enforced rule that made one. A client is told only of these.
#[inline]
pub(crate) fn enforced_decisions(
    outcomes: &[RuleOutcome],
) -> impl Iterator<Item = (usize, &Decision)> {
    let enforced = outcomes.iter().filter(|it| !it.is_shadow);
    enforced.filter_map(|it| Some((it.rule_index, it.outcome.decision()?)))
}

/// How long a refused client is told to wait before it retries, or `None` if it was allowed.
#[inline]
pub(crate) fn retry_wait(decision: &Decision) -> Option<Duration> {
    (!decision.allowed).then(|| decision.retry_after.unwrap_or_default())
}
