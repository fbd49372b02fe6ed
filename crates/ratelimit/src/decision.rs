//! A limiter's answer to a request.

use std::time::Duration;

use crate::Time;

/// Whether a request may go, and the figures to report to its sender.
///
/// Times are exact, rounded up to a nanosecond, and assume no other traffic on the key. They
/// saturate at about 584 years, which is the range of the clock.
///
/// Two decisions are equal if their public fields are.
#[derive(Debug)]
#[must_use = "a refused request must not go ahead"]
pub struct Decision {
    /// Whether the request may go. A refusal uses no quota.
    pub allowed: bool,
    /// The most that can go at once: a bucket's burst, or a window's count.
    pub limit: u64,
    /// How many whole units of quota are left now. An allowed request is already subtracted.
    pub remaining: u64,
    /// How long until the same request would be allowed. `None` if it is allowed now, or if it
    /// costs so much that it never will be.
    pub retry_after: Option<Duration>,
    /// How long until the key has its whole quota back. An allowed request is already counted.
    pub reset_after: Duration,
    /// How long an allowed request must wait before it goes. Zero unless the algorithm shapes
    /// traffic, as a leaky bucket does.
    pub delay: Duration,
    /// What a limiter needs in order to refund this request: the quota that it took, and the
    /// version of the limiter's settings at that time. `None` if there is nothing to refund.
    pub(crate) grant: Option<(Grant, u32)>,
}

/// A clone equals the original, but refunding it does nothing. So no request is refunded twice.
impl Clone for Decision {
    fn clone(&self) -> Self {
        Self { grant: None, ..*self }
    }
}

impl PartialEq for Decision {
    fn eq(&self, other: &Self) -> bool {
        let Self { allowed, limit, remaining, retry_after, reset_after, delay, grant: _ } = *self;
        allowed == other.allowed
            && limit == other.limit
            && remaining == other.remaining
            && retry_after == other.retry_after
            && reset_after == other.reset_after
            && delay == other.delay
    }
}

impl Eq for Decision {}

/// A record of the quota that an allowed request took, which an algorithm needs to refund it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grant {
    /// When the request was charged.
    pub at: Time,
    /// How long the request was told to wait.
    pub delay: Duration,
    /// How long after `at` the key was due to have its whole quota back.
    pub reset_after: Duration,
    /// How many units of quota to give back.
    pub cost: u64,
}

/// Algorithms build their answers with these constructors, which take times in nanoseconds.
impl Decision {
    /// The request may go at once.
    #[inline]
    pub fn allow(limit: u64, remaining: u64, reset_nanos: u128) -> Self {
        Self { allowed: true, ..Self::never(limit, remaining, reset_nanos) }
    }

    /// The request does not fit now, and will after `retry_nanos`.
    #[inline]
    pub fn refuse(limit: u64, remaining: u64, reset_nanos: u128, retry_nanos: u128) -> Self {
        Self {
            retry_after: Some(duration(retry_nanos)),
            ..Self::never(limit, remaining, reset_nanos)
        }
    }

    /// The request costs more than the limit, so no wait would help.
    #[inline]
    pub fn never(limit: u64, remaining: u64, reset_nanos: u128) -> Self {
        Self {
            allowed: false,
            limit,
            remaining,
            retry_after: None,
            reset_after: duration(reset_nanos),
            delay: Duration::ZERO,
            grant: None,
        }
    }

    /// The same decision, but the request must wait `delay_nanos` before it goes.
    #[inline]
    pub fn after(self, delay_nanos: u128) -> Self {
        Self { delay: duration(delay_nanos), ..self }
    }

    /// Turns this decision into a refusal with the given retry time, and keeps its other figures.
    #[inline]
    pub fn refused(self, retry_after: Option<Duration>) -> Self {
        Self { allowed: false, retry_after, delay: Duration::ZERO, grant: None, ..self }
    }

    /// Whether the request was refused because it costs too much ever to be allowed.
    pub fn can_never_fit(&self) -> bool {
        !self.allowed && self.retry_after.is_none()
    }

    /// Limits a refund of this decision to `cost` units. Use it when a request was charged an
    /// estimated cost that turned out too high.
    pub fn part(mut self, cost: u64) -> Self {
        if let Some((grant, _)) = &mut self.grant {
            grant.cost = grant.cost.min(cost);
        }
        self
    }
}

/// Converts nanoseconds to a `Duration`, saturating at `u64::MAX` of them.
#[inline]
fn duration(nanos: u128) -> Duration {
    Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX))
}
