//! The sliding window log: it keeps the time of every request that is still inside the window.
//!
//! **The idea.** Admitted requests are kept in a queue, oldest first. Each entry stores the total
//! cost admitted before it (a prefix sum), so the cost of everything from that entry on is one
//! subtraction. Then "how much is inside the window?" and "when will there be room?" are both binary
//! searches.
//!
//! **The trade-off.** It is the one algorithm that is exact over every interval. It needs memory for
//! each request in the window, where the others need a few words for any limit. With many keys it is
//! also the slowest, since a check can miss the processor's cache at both ends of the key's queue.

use std::collections::VecDeque;

use crate::{Algorithm, Decision, Quota, Time};

/// Admits the quota's count in any interval of the period's length, exactly.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SlidingLog {
    pub(crate) quota: Quota,
}

/// The requests that were admitted at one instant.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) at: Time,
    /// The value of [`State::total`] just before these requests were added.
    pub(crate) total_before: u64,
}

/// What a [`SlidingLog`] remembers about one key.
#[derive(Debug, Clone)]
pub struct State {
    /// Sorted by time, oldest first. Entries that have expired stay until the next charge.
    pub(crate) log: VecDeque<Entry>,
    /// The total cost ever admitted. Only differences matter, so it may wrap around.
    pub(crate) total: u64,
}

impl State {
    /// The cost of `entry` and of all later entries.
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

    /// Nanoseconds until a request made at `at` expires, which is when it is one period old.
    #[inline]
    fn time_left(&self, at: Time, now: Time) -> u128 {
        let expires_at = u128::from(at.nanos()) + u128::from(self.quota.period_nanos());
        expires_at.saturating_sub(now.nanos().into())
    }
}

impl Algorithm for SlidingLog {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { log: VecDeque::new(), total: 0 }
    }

    #[inline]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let limit = self.quota.count();
        let log = &state.log;
        let expired = count_leading(log, |entry| self.time_left(entry.at, now) == 0);
        let left = limit.saturating_sub(log.get(expired).map_or(0, |entry| state.cost_from(entry)));
        let reset = log.back().map_or(0, |newest| self.time_left(newest.at, now));
        if cost <= left {
            let own_reset = if cost == 0 { 0 } else { self.time_left(now, now) };
            return Decision::allow(limit, left - cost, reset.max(own_reset));
        }
        let Some(room) = limit.checked_sub(cost) else {
            return Decision::never(limit, left, reset);
        };
        let must_expire = count_leading(log, |entry| state.cost_from(entry) > room);
        Decision::refuse(limit, left, reset, self.time_left(log[must_expire - 1].at, now))
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        if cost == 0 {
            return;
        }
        while state.log.pop_front_if(|oldest| self.time_left(oldest.at, now) == 0).is_some() {}
        // A request that is no later than the newest entry is added to that entry. This keeps the
        // log sorted even if the clock steps back.
        if state.log.back().is_none_or(|newest| newest.at < now) {
            state.log.push_back(Entry { at: now, total_before: state.total });
        }
        state.total = state.total.wrapping_add(cost);
    }
}

/// Counts the entries at the front of the log that pass `test`, like `partition_point`.
///
/// The answer is usually small, so the first four entries are tried before the binary search, whose
/// probes would miss the processor's cache all across a long log.
#[inline]
fn count_leading(log: &VecDeque<Entry>, test: impl Fn(&Entry) -> bool) -> usize {
    let among_first = log.iter().take(4).position(|entry| !test(entry));
    among_first.unwrap_or_else(|| log.partition_point(test))
}
