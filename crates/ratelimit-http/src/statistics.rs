//! What a limiter has done since it was made.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Rule;
use crate::finding::Stance;

/// A limiter's totals.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// For each rule that is in force, in order.
    pub rules: Vec<Tally>,
    /// Calls to Redis that failed.
    pub store_errors: u64,
    /// Requests that were counted against a proxy's address, or may have been, and not a client's.
    pub unattributed: u64,
    /// Times that the rules were loaded from their source. A file is loaded once at the start.
    pub reloads: u64,
    /// Changes of the rules that were turned down.
    pub reload_errors: u64,
}

/// One rule's totals. A request that only another rule stopped is in none of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The rule's name.
    pub rule: String,
    /// Whether it only watches.
    pub is_shadow: bool,
    /// Requests that it counted.
    pub allowed: u64,
    /// Requests that it refused, or as a shadow would have.
    pub refused: u64,
    /// Requests that it let go uncounted because Redis failed.
    pub waived: u64,
    /// Requests that it stopped because Redis failed.
    pub denied: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Counters {
    allowed: AtomicU64,
    refused: AtomicU64,
    waived: AtomicU64,
    denied: AtomicU64,
}

impl Counters {
    #[inline]
    pub(crate) fn count(&self, stance: Stance, request_goes: bool) {
        let counter = match stance {
            Stance::Refused => &self.refused,
            Stance::Denied => &self.denied,
            Stance::Allowed if request_goes => &self.allowed,
            Stance::Waived if request_goes => &self.waived,
            Stance::Allowed | Stance::Waived | Stance::Skipped => return,
        };
        counter.fetch_add(1, Relaxed);
    }

    pub(crate) fn tally(&self, rule: &Rule) -> Tally {
        Tally {
            rule: rule.name().into(),
            is_shadow: rule.is_shadow,
            allowed: self.allowed.load(Relaxed),
            refused: self.refused.load(Relaxed),
            waived: self.waived.load(Relaxed),
            denied: self.denied.load(Relaxed),
        }
    }
}
