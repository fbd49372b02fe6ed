//! A bucket of tokens that refills at a steady rate. A request takes its cost, or is refused.
//!
//! **The idea.** No timer adds the tokens. The state is the moment at which the bucket will be full
//! again, and the level at any time follows from that. A request pushes the moment later.
//!
//! **Exactness.** A token takes `period / count` nanoseconds to come back, which is seldom whole.
//! So time is counted in ticks of `1 / count` nanoseconds, of which a token is exactly `period`.
//!
//! **The trade-off.** It is small and fast, and forgives a burst. But a client that was idle can
//! send the burst and the rate in one period, which by default is twice the count.

use crate::{Algorithm, Decision, Quota, Time};

/// Admits up to the burst at once, and the quota's rate in the long run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TokenBucket {
    pub(crate) quota: Quota,
}

/// Packed, or its alignment would pad a `u64` key out to 16 bytes.
#[derive(Debug, Clone, Copy)]
#[repr(Rust, packed(8))]
pub struct State {
    /// In ticks. Any moment in the past means a full bucket, so it never holds more than the burst.
    pub(crate) full_at: u128,
}

impl TokenBucket {
    /// A bucket of `quota.burst()` tokens, which starts full.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    #[inline]
    pub(crate) fn ticks(&self, time: Time) -> u128 {
        u128::from(time.nanos()) * u128::from(self.quota.count())
    }

    /// The ticks that it takes to refill `count` tokens.
    #[inline]
    pub(crate) fn tokens(&self, count: u64) -> u128 {
        u128::from(count) * u128::from(self.quota.period_nanos())
    }

    /// Rounded up, or a client that came back on time would be refused again.
    #[inline]
    pub(crate) fn nanos(&self, ticks: u128) -> u128 {
        ticks.div_ceil(self.quota.count().into())
    }

    /// How far the bucket is from full, in ticks.
    #[inline]
    pub(crate) fn missing(&self, state: &State, now: Time) -> u128 {
        state.full_at.saturating_sub(self.ticks(now))
    }
}

impl Algorithm for TokenBucket {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { full_at: 0 }
    }

    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let burst = self.quota.burst();
        let capacity = self.tokens(burst);
        let left = |missing: u128| (capacity.saturating_sub(missing) / self.tokens(1)) as u64;
        let before = self.missing(state, now);
        let after = before + self.tokens(cost);
        if after <= capacity {
            Decision::allow(burst, left(after), self.nanos(after))
        } else if cost <= burst {
            Decision::refuse(burst, left(before), self.nanos(before), self.nanos(after - capacity))
        } else {
            Decision::never(burst, left(before), self.nanos(before))
        }
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        state.full_at = state.full_at.max(self.ticks(now)) + self.tokens(cost);
    }
}
