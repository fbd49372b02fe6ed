//! One shared limit, and the range in which the scripts are exact.

use std::num::NonZeroU64;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ratelimit::{AnyAlgorithm, Clock, Keyed, Kind, OnStoreError, Quota};
use redis_link::Tag;

use crate::wire::Scheme;

/// With these, no sum in a script passes 2^53 before the year 2200.
const MAX_COUNT: u64 = 1_000_000_000_000_000;
const MAX_NANOS: u128 = 10 * 365 * 86_400 * 1_000_000_000;

/// A named quota. Make it once, and use it for every check.
///
/// Counts belong to the name and the algorithm, so no two limits that are in use may have the same
/// of both. A limit that replaces another takes over its counts, under the new quota.
#[derive(Debug)]
pub struct Limit {
    /// No other limit in this process has it, so a refusal is not remembered past a change.
    pub(crate) version: u64,
    /// What follows the client in a key.
    pub(crate) key_end: String,
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) scheme: Scheme,
    pub(crate) quota: Quota,
    pub(crate) algorithm: AnyAlgorithm,
    pub(crate) on_store_error: OnStoreError,
    gateways: NonZeroU64,
    local: OnceLock<Keyed<Tag, AnyAlgorithm>>,
}

/// A limit that Redis cannot hold exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// The algorithm never refuses.
    #[error("{0} only paces, and cannot be shared on Redis: use leaky-bucket")]
    Algorithm(Kind),
    /// The count or the burst is too large.
    #[error("on Redis a count and a burst must be at most 10^15")]
    Count,
    /// The period is too fine or too long.
    #[error("on Redis a period must be whole microseconds, and at most 10 years")]
    Period,
    /// The bucket is too large for its rate.
    #[error("on Redis an empty bucket must refill in at most 10 years: lower the burst")]
    Refill,
}

impl Limit {
    /// A limit that falls back on [`OnStoreError::Local`], as the only gateway.
    ///
    /// # Errors
    /// If the scripts would not be exact for it.
    pub fn new(name: &str, kind: Kind, quota: Quota) -> Result<Self, LimitError> {
        static VERSIONS: AtomicU64 = AtomicU64::new(0);
        let scheme = Scheme::of(kind).ok_or(LimitError::Algorithm(kind))?;
        check_range(scheme, quota)?;
        Ok(Self {
            version: VERSIONS.fetch_add(1, Relaxed),
            key_end: format!(":{kind}:{name}"),
            name: name.into(),
            kind,
            scheme,
            quota,
            algorithm: algorithm(kind, quota),
            on_store_error: OnStoreError::default(),
            gateways: NonZeroU64::MIN,
            local: OnceLock::new(),
        })
    }

    /// Sets what happens while Redis cannot be asked.
    #[must_use]
    pub fn on_store_error(self, on_store_error: OnStoreError) -> Self {
        Self { on_store_error, ..self }
    }

    /// Sets how many processes share the limit. Each one's local share is the count and the burst
    /// divided by this, rounded up.
    #[must_use]
    pub fn gateways(self, gateways: NonZeroU64) -> Self {
        Self { gateways, local: OnceLock::new(), ..self }
    }

    /// The counts for an outage, which are made at the first.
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

fn check_range(scheme: Scheme, quota: Quota) -> Result<(), LimitError> {
    let period = quota.period().as_nanos();
    let refill = u128::from(quota.burst()) * period / u128::from(quota.count());
    if quota.count().max(quota.burst()) > MAX_COUNT {
        Err(LimitError::Count)
    } else if period > MAX_NANOS || !period.is_multiple_of(1_000) {
        Err(LimitError::Period)
    } else if scheme.is_bucket() && refill > MAX_NANOS {
        Err(LimitError::Refill)
    } else {
        Ok(())
    }
}

pub(crate) fn algorithm(kind: Kind, quota: Quota) -> AnyAlgorithm {
    AnyAlgorithm::new(kind, quota).expect("only a warm-up can be refused, and it has no script")
}
