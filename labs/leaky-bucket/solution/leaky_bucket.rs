//! A leaky bucket.
//!
//! Nothing is really queued. The queue drains at a known rate, so one number says all there is to
//! say about it: the moment at which it will be empty. That is also a newcomer's turn.
//!
//! An interval of `period / count` nanoseconds is seldom whole. So time is counted in ticks of
//! `1 / count` nanoseconds, of which an interval is exactly `period`.

use crate::{Algorithm, Decision, Quota, Time};

/// A queue with room for `quota.burst()`, which drains smoothly at the quota's rate.
#[derive(Debug, Clone)]
pub struct LeakyBucket {
    quota: Quota,
}

/// What is remembered about one key.
#[derive(Debug, Clone)]
pub struct State {
    /// In ticks.
    empty_at: u128,
}

impl LeakyBucket {
    /// A queue that starts empty.
    pub fn new(quota: Quota) -> Self {
        Self { quota }
    }

    fn ticks(&self, time: Time) -> u128 {
        u128::from(time.nanos()) * u128::from(self.quota.count())
    }

    fn turns(&self, count: u64) -> u128 {
        u128::from(count) * u128::from(self.quota.period_nanos())
    }

    /// Rounded up, so that nobody goes early.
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
        let capacity = self.turns(burst);
        let room = |queued: u128| (capacity.saturating_sub(queued) / self.turns(1)) as u64;
        let ahead = state.empty_at.saturating_sub(self.ticks(now));
        let queued = ahead + self.turns(cost);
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
        state.empty_at = state.empty_at.max(self.ticks(now)) + self.turns(cost);
    }
}
