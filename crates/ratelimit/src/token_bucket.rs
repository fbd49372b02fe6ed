//! The token bucket, implemented as GCRA: the generic cell rate algorithm of ATM networks (ITU-T
//! I.371). Tokens refill at a steady rate, and a request takes its cost in tokens or is refused.
//!
//! **The idea.** No timer adds the tokens, and no count of them is stored. The state is the moment
//! at which the bucket will be full again, which GCRA calls the theoretical arrival time (TAT). The
//! number of tokens at any time follows from that. A request moves the moment later.
//!
//! **Exactness.** One token takes `period / count` nanoseconds to refill (GCRA's emission interval),
//! which is seldom a whole number. So time is counted in *ticks* of `1 / count` nanoseconds, and one
//! token takes exactly `period` ticks.
//!
//! **The trade-off.** It is small and fast, and allows a burst. But a client that was idle can send
//! the burst plus the count in one period, which by default is twice the count.

use crate::{Algorithm, Decision, Quota, Time};

/// A token bucket (GCRA). It admits up to the burst at once, and the quota's rate in the long run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(alias = "GCRA")]
pub struct TokenBucket {
    pub(crate) quota: Quota,
}

/// What a [`TokenBucket`], or an algorithm that is built on one, remembers about one key.
#[derive(Debug, Clone, Copy)]
// A `u128` is aligned to 16 bytes, which would add 8 bytes of padding beside a `u64` key.
#[repr(Rust, packed(8))]
pub struct State {
    /// When the bucket will be full, in ticks. Any moment in the past just means a full bucket,
    /// which is why idle time never earns more than the burst.
    pub(crate) full_at: u128,
}

impl TokenBucket {
    /// A bucket of `quota.burst()` tokens, which starts full.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// Converts a time to ticks since the clock's zero.
    #[inline]
    pub(crate) fn ticks_at(&self, time: Time) -> u128 {
        u128::from(time.nanos()) * u128::from(self.quota.count())
    }

    /// The ticks that it takes to refill `count` tokens.
    #[inline]
    pub(crate) fn refill_ticks(&self, count: u64) -> u128 {
        u128::from(count) * u128::from(self.quota.period_nanos())
    }

    /// Converts ticks to nanoseconds. It rounds up, so that a client which waits exactly as long as
    /// it was told is not refused again.
    #[inline]
    pub(crate) fn ticks_to_nanos(&self, ticks: u128) -> u128 {
        ticks.div_ceil(self.quota.count().into())
    }

    /// How far the bucket is from full, in ticks.
    #[inline]
    pub(crate) fn ticks_until_full(&self, state: &State, now: Time) -> u128 {
        state.full_at.saturating_sub(self.ticks_at(now))
    }
}

impl Algorithm for TokenBucket {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { full_at: 0 }
    }

    // Forced inlining lets the compiler skip the divisions for figures that the caller never reads.
    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let burst = self.quota.burst();
        let capacity = self.refill_ticks(burst);
        let left = |missing: u128| (capacity.saturating_sub(missing) / self.refill_ticks(1)) as u64;
        // How far the bucket is from full, before and after this request.
        let before = self.ticks_until_full(state, now);
        let after = before + self.refill_ticks(cost);
        if after <= capacity {
            Decision::allow(burst, left(after), self.ticks_to_nanos(after))
        } else if cost <= burst {
            let retry = self.ticks_to_nanos(after - capacity);
            Decision::refuse(burst, left(before), self.ticks_to_nanos(before), retry)
        } else {
            Decision::never(burst, left(before), self.ticks_to_nanos(before))
        }
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        state.full_at = state.full_at.max(self.ticks_at(now)) + self.refill_ticks(cost);
    }
}
