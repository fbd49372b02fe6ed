//! The answer to a request.

use std::time::Duration;

use crate::Time;

/// Whether a request may go, and all that its sender should be told.
///
/// Times are exact, rounded up to a nanosecond, and assume no other traffic on the key. They stop
/// at 584 years, as the clock does.
#[derive(Debug, PartialEq, Eq)]
#[must_use = "a refused request must not go ahead"]
pub struct Decision {
    /// Whether the request may go. A refusal uses no quota.
    pub allowed: bool,
    /// The most that can go at once: a bucket's burst, or a window's count.
    pub limit: u64,
    /// How much more could go now, in whole units, with this request counted if it is allowed.
    pub remaining: u64,
    /// How long until the same request would be allowed. `None` if it is allowed, or can never fit.
    pub retry_after: Option<Duration>,
    /// How long until the key is as good as new, with this request counted if it is allowed.
    pub reset_after: Duration,
    /// How long an allowed request must wait before it goes. Zero unless the algorithm paces.
    pub delay: Duration,
    /// What it took, and how many times the limiter's quota had been changed by then.
    pub(crate) grant: Option<(Grant, u32)>,
}

/// A clone has the same figures, but only the original can be refunded.
impl Clone for Decision {
    fn clone(&self) -> Self {
        Self { grant: None, ..*self }
    }
}

/// Quota that was taken, as a refund names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grant {
    /// When it was charged.
    pub at: Time,
    /// How long the request was told to wait.
    pub delay: Duration,
    /// How long the key then needed to be as good as new.
    pub reset_after: Duration,
    /// How much is to be given back.
    pub cost: u64,
}

/// The constructors are for algorithms, which reckon in nanoseconds.
impl Decision {
    /// The request may go at once.
    #[inline(always)]
    pub fn allow(limit: u64, remaining: u64, reset_nanos: u128) -> Self {
        Self { allowed: true, ..Self::never(limit, remaining, reset_nanos) }
    }

    /// The request does not fit now, and will after `retry_nanos`.
    #[inline(always)]
    pub fn refuse(limit: u64, remaining: u64, reset_nanos: u128, retry_nanos: u128) -> Self {
        Self {
            retry_after: Some(duration(retry_nanos)),
            ..Self::never(limit, remaining, reset_nanos)
        }
    }

    /// The request costs more than the limit, so no wait would help.
    #[inline(always)]
    pub fn never(limit: u64, remaining: u64, reset_nanos: u128) -> Self {
        let (reset_after, delay) = (duration(reset_nanos), Duration::ZERO);
        Self {
            allowed: false,
            limit,
            remaining,
            retry_after: None,
            reset_after,
            delay,
            grant: None,
        }
    }

    /// The same decision, for a request that must wait before it goes.
    #[inline(always)]
    pub fn after(self, delay_nanos: u128) -> Self {
        Self { delay: duration(delay_nanos), ..self }
    }

    /// The same figures, as a refusal.
    #[inline(always)]
    pub fn refused(self, retry_after: Option<Duration>) -> Self {
        Self { allowed: false, retry_after, delay: Duration::ZERO, grant: None, ..self }
    }

    /// Whether the request was refused for its size, and not for its timing.
    pub fn can_never_fit(&self) -> bool {
        !self.allowed && self.retry_after.is_none()
    }

    /// Makes a refund of this decision give back at most `cost`, as when an estimate was too high.
    pub fn part(mut self, cost: u64) -> Self {
        if let Some((grant, _)) = &mut self.grant {
            grant.cost = grant.cost.min(cost);
        }
        self
    }
}

#[inline(always)]
fn duration(nanos: u128) -> Duration {
    Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX))
}
