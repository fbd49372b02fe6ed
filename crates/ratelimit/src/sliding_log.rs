//! The time of every request that is still inside the window.
//!
//! **The idea.** Keep admitted requests in a queue, oldest first. Each notes the running total
//! before it, so the cost of everything from one entry on is a subtraction, and both "how much is
//! inside?" and "when will there be room?" are binary searches.
//!
//! **The trade-off.** It is the one algorithm that is exact over every interval. It pays with
//! memory for each live request, where the others need a few words for any limit.

use std::collections::VecDeque;

use crate::{Algorithm, Decision, Quota, Time};

/// Admits the quota's count in any interval of the period's length, exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SlidingLog {
    pub(crate) quota: Quota,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) at: Time,
    pub(crate) total_before: u64,
}

#[derive(Debug, Clone)]
pub struct State {
    pub(crate) log: VecDeque<Entry>,
    /// All that was ever admitted. Only differences matter, so it may wrap around.
    pub(crate) total: u64,
}

impl State {
    /// The cost of `entry` and of all that came after it.
    #[inline]
    pub(crate) fn cost_from(&self, entry: &Entry) -> u64 {
        self.total.wrapping_sub(entry.total_before)
    }
}

impl SlidingLog {
    /// A limit of `quota.count()` in any interval of `quota.period()`.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// Nanoseconds until a request made at `at` is one whole window old, and so gone.
    #[inline]
    fn time_left(&self, at: Time, now: Time) -> u128 {
        let gone_at = u128::from(at.nanos()) + u128::from(self.quota.period_nanos());
        gone_at.saturating_sub(now.nanos().into())
    }
}

impl Algorithm for SlidingLog {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { log: VecDeque::new(), total: 0 }
    }

    #[inline]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let (limit, log) = (self.quota.count(), &state.log);
        let gone = leading(log, |entry| self.time_left(entry.at, now) == 0);
        let left = limit.saturating_sub(log.get(gone).map_or(0, |entry| state.cost_from(entry)));
        let reset = log.back().map_or(0, |newest| self.time_left(newest.at, now));
        if cost <= left {
            let own = if cost == 0 { 0 } else { self.time_left(now, now) };
            return Decision::allow(limit, left - cost, reset.max(own));
        }
        let Some(room) = limit.checked_sub(cost) else {
            return Decision::never(limit, left, reset);
        };
        let must_go = leading(log, |entry| state.cost_from(entry) > room);
        Decision::refuse(limit, left, reset, self.time_left(log[must_go - 1].at, now))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        if cost == 0 {
            return;
        }
        while state.log.pop_front_if(|oldest| self.time_left(oldest.at, now) == 0).is_some() {}
        // A request at the newest entry's time, or before it, joins that entry: the log stays sorted.
        if state.log.back().is_none_or(|newest| newest.at < now) {
            state.log.push_back(Entry { at: now, total_before: state.total });
        }
        state.total = state.total.wrapping_add(cost);
    }
}

/// How many entries at the front pass `test`. Mostly it is a few, and a binary search would wait for
/// memory all across the log to find that out.
#[inline]
fn leading(log: &VecDeque<Entry>, test: impl Fn(&Entry) -> bool) -> usize {
    let nearby = log.iter().take(4).position(|entry| !test(entry));
    nearby.unwrap_or_else(|| log.partition_point(test))
}
