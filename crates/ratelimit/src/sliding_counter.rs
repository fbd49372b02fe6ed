//! Two fixed windows, blended into an estimate of a sliding one.
//!
//! **The idea.** The last `period` of time covers the current window so far, and the end of the
//! previous one. Suppose that the previous window's requests were evenly spread: then the share of
//! them still inside is the share of that window still inside.
//!
//! **The trade-off.** Two counters remove the fixed window's boundary burst. But it is an estimate.
//! If the previous requests came late in their window it admits too many, and if early, too few.

use crate::{Algorithm, Decision, Quota, Time};

/// Admits while `previous x share still inside + current + cost <= limit`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SlidingCounter {
    pub(crate) quota: Quota,
}

#[derive(Debug, Clone, Copy)]
pub struct State {
    /// When the current window began, in nanoseconds.
    pub(crate) start: u64,
    pub(crate) current: u64,
    pub(crate) previous: u64,
}

impl SlidingCounter {
    /// A limit of `quota.count()` in a window of `quota.period()`, by estimate.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// The state as of `now`. A time before the window counts in it, and reopens no older one.
    #[inline]
    pub(crate) fn rolled(&self, state: &State, now: Time) -> State {
        let period = self.quota.period_nanos();
        if now.nanos().saturating_sub(state.start) < period {
            return *state;
        }
        let start = now.nanos() - now.nanos() % period;
        let is_adjacent = start - state.start == period;
        State { start, current: 0, previous: if is_adjacent { state.current } else { 0 } }
    }

    /// How much of a window with `count` requests may still be inside, for `room` to hold them.
    #[inline]
    fn overlap_that_fits(&self, count: u64, room: u64) -> u128 {
        u128::from(room) * u128::from(self.quota.period_nanos()) / u128::from(count)
    }
}

impl Algorithm for SlidingCounter {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { start: 0, current: 0, previous: 0 }
    }

    #[inline(always)]
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let (limit, period) = (self.quota.count(), u128::from(self.quota.period_nanos()));
        let State { start, current, previous } = self.rolled(state, now);
        // What is left of this window is also how much of the previous one is still inside.
        let until_end = u128::from(start) + period - u128::from(now.nanos());
        let inside = (u128::from(previous) * until_end.min(period)).div_ceil(period) as u64;
        let left = limit.saturating_sub(inside + current);
        let reset = |current: u64| match (previous, current) {
            (0, 0) => 0,
            (_, 0) => until_end,
            _ => until_end + period,
        };
        if cost <= left {
            return Decision::allow(limit, left - cost, reset(current + cost));
        }
        let Some(room) = limit.checked_sub(cost) else {
            return Decision::never(limit, left, reset(current));
        };
        let retry = match room.checked_sub(current) {
            Some(room) => until_end - self.overlap_that_fits(previous, room),
            // This window alone is too full, so it must become the previous one and fade in turn.
            None => until_end + period - self.overlap_that_fits(current, room),
        };
        Decision::refuse(limit, left, reset(current), retry)
    }

    #[inline]
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        *state = self.rolled(state, now);
        state.current += cost;
    }
}
