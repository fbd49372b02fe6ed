//! The fixed window counter: one count for each window of the calendar.
//!
//! **The idea.** Windows start at multiples of the period. The state is the start of one window and
//! the count in it. A count from an earlier window is simply ignored.
//!
//! **The trade-off.** It is the simplest to build, and to explain on an invoice. But it allows a
//! boundary burst: a client can spend one window's quota in its last instant and the next one's in
//! its first, which is twice the limit at once. Also, all refused clients are told to come back at
//! the same moment.

use crate::{Algorithm, Decision, Quota, Time};

/// Admits the quota's count in each window. Windows start at multiples of the period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FixedWindow {
    pub(crate) quota: Quota,
}

/// What a [`FixedWindow`] remembers about one key.
#[derive(Debug, Clone, Copy)]
pub struct State {
    /// When the window began, in nanoseconds.
    pub(crate) start: u64,
    /// The total cost of the requests that were admitted in that window.
    pub(crate) used: u64,
}

impl FixedWindow {
    /// A limit of `quota.count()` in each window of `quota.period()`.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// The state as of `now`, moved to a new window if the stored one has ended. If the clock has
    /// stepped back, the stored window stays in force: an older window is never reopened.
    #[inline]
    pub(crate) fn advanced_to(&self, state: &State, now: Time) -> State {
        let period = self.quota.period_nanos();
        if now.nanos().saturating_sub(state.start) < period {
            return *state;
        }
        State { start: now.nanos() - now.nanos() % period, used: 0 }
    }
}

impl Algorithm for FixedWindow {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { start: 0, used: 0 }
    }

    #[inline]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let limit = self.quota.count();
        let State { start, used } = self.advanced_to(state, now);
        let end = u128::from(start) + u128::from(self.quota.period_nanos());
        let until_end = end - u128::from(now.nanos());
        let reset = |used: u64| if used == 0 { 0 } else { until_end };
        let left = limit.saturating_sub(used);
        if cost <= left {
            Decision::allow(limit, left - cost, reset(used + cost))
        } else if cost <= limit {
            Decision::refuse(limit, left, until_end, until_end)
        } else {
            Decision::never(limit, left, reset(used))
        }
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        *state = self.advanced_to(state, now);
        state.used += cost;
    }
}
