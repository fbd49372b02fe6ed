//! What one rule said, in the few bytes that a response needs. It is carried until then.

use std::time::Duration;

use ratelimit::{Decision, Outcome};
use smallvec::SmallVec;

pub(crate) type Findings = SmallVec<[Finding; 1]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stance {
    Allowed,
    Refused,
    /// Redis failed, and the rule lets the request go.
    Waived,
    /// Redis failed, and the rule stops it.
    Denied,
    /// Another rule stopped it first.
    Skipped,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Finding {
    /// Its index in the table.
    pub(crate) rule: usize,
    pub(crate) is_shadow: bool,
    pub(crate) stance: Stance,
    pub(crate) limit: u64,
    pub(crate) remaining: u64,
    /// Until a refused request would be allowed, or an allowed one has its turn.
    wait_nanos: u64,
    reset_nanos: u64,
}

impl Finding {
    #[inline(always)]
    pub(crate) fn new(rule: usize, is_shadow: bool, outcome: &Outcome) -> Self {
        let stance = match outcome {
            Outcome::FailedOpen => Stance::Waived,
            Outcome::FailedClosed => Stance::Denied,
            Outcome::Skipped => Stance::Skipped,
            _ if outcome.allowed() => Stance::Allowed,
            _ => Stance::Refused,
        };
        let figure = |of: fn(&Decision) -> u64| outcome.decision().map_or(0, of);
        Self {
            rule,
            is_shadow,
            stance,
            limit: figure(|it| it.limit),
            remaining: figure(|it| it.remaining),
            wait_nanos: figure(|it| it.retry_after.unwrap_or(it.delay).as_nanos() as u64),
            reset_nanos: figure(|it| it.reset_after.as_nanos() as u64),
        }
    }

    /// Whether the rule is against the request, even if it is a shadow and cannot stop it.
    #[inline]
    pub(crate) fn objects(&self) -> bool {
        matches!(self.stance, Stance::Refused | Stance::Denied)
    }

    /// Whether its figures go in the headers.
    #[inline]
    pub(crate) fn is_shown(&self) -> bool {
        !self.is_shadow && matches!(self.stance, Stance::Allowed | Stance::Refused)
    }

    #[inline]
    pub(crate) fn wait(&self) -> Duration {
        Duration::from_nanos(self.wait_nanos)
    }

    #[inline]
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        (self.stance == Stance::Refused).then(|| self.wait())
    }

    #[inline]
    pub(crate) fn reset_after(&self) -> Duration {
        Duration::from_nanos(self.reset_nanos)
    }
}

#[inline]
pub(crate) fn all_allow(findings: &[Finding]) -> bool {
    findings.iter().all(|finding| finding.is_shadow || !finding.objects())
}
