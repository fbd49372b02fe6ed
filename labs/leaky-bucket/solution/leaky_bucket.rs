//! A leaky bucket used as a queue.
//!
//! No request is really stored. The queue drains at a known rate, so one number describes it: the
//! moment at which it will be empty, which is also when a new request may go. Keeping only that
//! moment is the method of GCRA, the generic cell rate algorithm.
//!
//! The interval between requests, `period / count` nanoseconds, is seldom a whole number. So time is
//! counted in *ticks* of `1 / count` nanoseconds, and one interval is exactly `period` ticks.

use crate::{Algorithm, Decision, Quota, Time};

/// A queue with room for `quota.burst()`, which drains smoothly at the quota's rate.
#[derive(Debug, Clone)]
pub struct LeakyBucket {
    quota: Quota,
}

/// What is remembered about one key.
#[derive(Debug, Clone)]
pub struct State {
    /// When the queue will be empty, in ticks.
    empty_at: u128,
}

impl LeakyBucket {
    /// A queue that starts empty.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    /// Converts a time to ticks since the clock's zero.
    fn ticks(&self, time: Time) -> u128 {
        u128::from(time.nanos()) * u128::from(self.quota.count())
    }

    /// The ticks that `count` requests take to drain.
    fn drain_ticks(&self, count: u64) -> u128 {
        u128::from(count) * u128::from(self.quota.period_nanos())
    }

    /// Converts ticks to nanoseconds. It rounds up, so that no request goes early.
    fn nanos(&self, ticks: u128) -> u128 {
        ticks.div_ceil(self.quota.count().into())
    }
}

impl Algorithm for LeakyBucket {
    type State = State;

    fn start(&self, _began: Time) -> State {
        State { empty_at: 0 }
    }

    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        let burst = self.quota.burst();
        let capacity = self.drain_ticks(burst);
        let room = |queued: u128| (capacity.saturating_sub(queued) / self.drain_ticks(1)) as u64;
        // The length of the queue in ticks, without this request and with it.
        let ahead = state.empty_at.saturating_sub(self.ticks(now));
        let queued = ahead + self.drain_ticks(cost);
        if cost > burst {
            Decision::never(burst, room(ahead), self.nanos(ahead))
        } else if queued > capacity {
            Decision::refuse(burst, room(ahead), self.nanos(ahead), self.nanos(queued - capacity))
        } else {
            Decision::allow(burst, room(queued), self.nanos(queued)).after(self.nanos(ahead))
        }
    }

    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        // An empty queue starts again from now: idle time is not saved.
        state.empty_at = state.empty_at.max(self.ticks(now)) + self.drain_ticks(cost);
    }
}
