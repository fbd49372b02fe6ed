//! The sliding window counter: it estimates a sliding window from the counts of two fixed windows.
//!
//! **The idea.** The sliding window is the last `period` of time. It covers the current fixed window
//! so far, and overlaps the end of the previous one. Assume that the previous window's requests were
//! evenly spread. Then if the overlap is a quarter of that window, a quarter of its requests count.
//!
//! **The trade-off.** Two counters remove the fixed window's boundary burst, but only by estimate.
//! If the previous requests came late in their window it admits too many, and if early, too few.

use crate::{Algorithm, Decision, Quota, Time};

/// Admits a request if `previous * overlap + current + cost <= limit`.
///
/// `previous` and `current` are the counts of two fixed windows. `overlap` is the fraction of the
/// previous window that lies within the last period.
#[derive(Debug, Clone, Copy)]
pub struct SlidingCounter {
    quota: Quota,
}

/// What a [`SlidingCounter`] remembers about one key.
#[derive(Debug, Clone, Copy)]
pub struct State {
    /// When the current window began, in nanoseconds.
    start: u64,
    /// The total cost admitted in the current window.
    current: u64,
    /// The total cost admitted in the window just before it.
    previous: u64,
}

impl SlidingCounter {
    /// A limit of `quota.count()` in a window of `quota.period()`, by estimate.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// The state as of `now`, moved to a new window if the stored one has ended. If the clock has
    /// stepped back, the stored window stays in force: an older window is never reopened.
    fn advanced_to(&self, state: &State, now: Time) -> State {
        let period = self.quota.period_nanos();
        if now.nanos().saturating_sub(state.start) < period {
            return *state;
        }
        let start = now.nanos() - now.nanos() % period;
        let is_adjacent = start - state.start == period;
        State { start, current: 0, previous: if is_adjacent { state.current } else { 0 } }
    }

    /// The longest overlap, in nanoseconds, at which a window of `count` requests adds no more than
    /// `room` to the estimate.
    fn overlap_that_fits(&self, count: u64, room: u64) -> u128 {
        u128::from(room) * u128::from(self.quota.period_nanos()) / u128::from(count)
    }

    /// Nanoseconds until the estimate has fallen to `target`, when the current window ends in
    /// `until_end` nanoseconds.
    fn time_until_estimate_is(&self, target: u64, state: State, until_end: u128) -> u128 {
        match target.checked_sub(state.current) {
            // It happens later in this window, once the overlap has shrunk enough.
            Some(room) => until_end - self.overlap_that_fits(state.previous, room),
            // This window's count alone is too high. So it happens in the next window, in which
            // this one is the previous window and its overlap shrinks.
            None => {
                let until_next_end = until_end + u128::from(self.quota.period_nanos());
                until_next_end - self.overlap_that_fits(state.current, target)
            }
        }
    }
}

impl Algorithm for SlidingCounter {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { start: 0, current: 0, previous: 0 }
    }

    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let limit = self.quota.count();
        let period = u128::from(self.quota.period_nanos());
        let state = self.advanced_to(state, now);
        // The time left in this window is also the length of the overlap with the previous one.
        let until_end = u128::from(state.start) + period - u128::from(now.nanos());
        let from_previous =
            (u128::from(state.previous) * until_end.min(period)).div_ceil(period) as u64;
        let left = limit.saturating_sub(from_previous + state.current);
        let reset = |current: u64| match (state.previous, current) {
            (0, 0) => 0,
            (_, 0) => until_end,
            _ => until_end + period,
        };
        if cost <= left {
            Decision::allow(limit, left - cost, reset(state.current + cost))
        } else if cost <= limit {
            let retry = self.time_until_estimate_is(limit - cost, state, until_end);
            Decision::refuse(limit, left, reset(state.current), retry)
        } else {
            Decision::never(limit, left, reset(state.current))
        }
    }

    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        *state = self.advanced_to(state, now);
        state.current += cost;
    }
}
