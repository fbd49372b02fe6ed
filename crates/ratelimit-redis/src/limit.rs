//! The definition of one shared limit, and the range of quotas for which the Lua script is exact.

use std::num::NonZeroU64;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ratelimit::{AnyAlgorithm, Clock, Keyed, Kind, OnStoreError, Quota};
use redis_link::Tag;

use crate::script::ScriptKind;

// Lua's numbers are exact only up to 2^53. With counts and periods under these limits, no sum in the
// script passes that before the year 2200.
const MAX_COUNT: u64 = 1_000_000_000_000_000;
const MAX_NANOS: u128 = 10 * 365 * 86_400 * 1_000_000_000;

/// A named quota with its algorithm. Create it once, and use it for every check.
///
/// Redis stores the counts under the name and the algorithm, so two different limits must not share
/// both. A limit that replaces an older one with the same name and algorithm inherits its counts, and
/// applies the new quota to them.
#[derive(Debug)]
pub struct Limit {
    /// Unique in this process. Cached refusals are keyed by it, so they do not outlive a change of quota.
    pub(crate) id: u64,
    /// The end of each Redis key, after the client's hash tag: `:ALGORITHM:NAME`.
    pub(crate) key_suffix: String,
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) script_kind: ScriptKind,
    pub(crate) quota: Quota,
    /// The same algorithm in Rust, which turns the script's reply into a full decision.
    pub(crate) algorithm: AnyAlgorithm,
    pub(crate) on_store_error: OnStoreError,
    /// How many processes share the limit.
    gateways: NonZeroU64,
    local: OnceLock<Keyed<Tag, AnyAlgorithm>>,
}

/// A limit that Redis cannot hold exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// The algorithm only delays requests and never refuses them, and has no Lua version.
    #[error("{0} only paces, and cannot be shared on Redis: use leaky-bucket")]
    Algorithm(Kind),
    /// The count or the burst is too large.
    #[error("on Redis a count and a burst must be at most 10^15")]
    Count,
    /// The period is not a whole number of microseconds, or is over 10 years.
    #[error("on Redis a period must be whole microseconds, and at most 10 years")]
    Period,
    /// An empty bucket would take over 10 years to refill.
    #[error("on Redis an empty bucket must refill in at most 10 years: lower the burst")]
    Refill,
}

impl Limit {
    /// Creates a limit. By default it uses [`OnStoreError::Local`] when Redis fails, and assumes that
    /// this process is the only [gateway](Self::gateways).
    ///
    /// # Errors
    /// If the algorithm cannot run on Redis, or the quota is outside the range in which it is exact.
    pub fn new(name: &str, kind: Kind, quota: Quota) -> Result<Self, LimitError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let script_kind = ScriptKind::of(kind).ok_or(LimitError::Algorithm(kind))?;
        check_range(script_kind, quota)?;
        Ok(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            key_suffix: format!(":{kind}:{name}"),
            name: name.into(),
            kind,
            script_kind,
            quota,
            algorithm: algorithm(kind, quota),
            on_store_error: OnStoreError::default(),
            gateways: NonZeroU64::MIN,
            local: OnceLock::new(),
        })
    }

    /// Sets what happens while Redis is failing: count locally, fail open or fail closed.
    #[must_use]
    pub fn on_store_error(self, on_store_error: OnStoreError) -> Self {
        Self { on_store_error, ..self }
    }

    /// Sets how many processes share the limit. Under [`OnStoreError::Local`], each one enforces the
    /// count and the burst divided by this number, rounded up.
    #[must_use]
    pub fn gateways(self, gateways: NonZeroU64) -> Self {
        Self { gateways, local: OnceLock::new(), ..self }
    }

    /// The in-process limiter that enforces this gateway's share while Redis is failing. It is created
    /// on first use.
    pub(crate) fn local(&self, clock: &Clock) -> &Keyed<Tag, AnyAlgorithm> {
        self.local.get_or_init(|| {
            let share = |whole: u64| whole.div_ceil(self.gateways.get());
            let quota = Quota::new(share(self.quota.count()), self.quota.period())
                .and_then(|quota| quota.with_burst(share(self.quota.burst())))
                .expect("a share is at least 1, and at most the whole");
            Keyed::with_clock(algorithm(self.kind, quota), clock.clone())
        })
    }
}

/// Checks that the script's arithmetic is exact for this quota.
fn check_range(script_kind: ScriptKind, quota: Quota) -> Result<(), LimitError> {
    let period = quota.period().as_nanos();
    let refill = u128::from(quota.burst()) * period / u128::from(quota.count());
    if quota.count().max(quota.burst()) > MAX_COUNT {
        Err(LimitError::Count)
    } else if period > MAX_NANOS || !period.is_multiple_of(1_000) {
        Err(LimitError::Period)
    } else if script_kind.is_bucket() && refill > MAX_NANOS {
        Err(LimitError::Refill)
    } else {
        Ok(())
    }
}

/// Builds the Rust algorithm for a `kind` that has a [`ScriptKind`].
pub(crate) fn algorithm(kind: Kind, quota: Quota) -> AnyAlgorithm {
    AnyAlgorithm::new(kind, quota).expect("only a warm-up can fail to build, and it has no script")
}
