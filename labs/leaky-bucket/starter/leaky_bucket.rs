//! A leaky bucket.
//!
//! Read `algorithm.rs`, `decision.rs` and `quota.rs` first. `now.nanos()` is the time as a `u64`.
//! In this lab it is at most 250 years.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Algorithm, Decision, Quota, Time};

/// A queue with room for `quota.burst()`, which drains smoothly at the quota's rate.
///
/// A request that fits adds its cost to the queue, and goes when all that was ahead of it has
/// drained. So one that finds the queue empty goes at once, but still takes up room.
#[derive(Debug, Clone)]
pub struct LeakyBucket {}

/// What is remembered about one key. Its size, and the work of a call, must not grow with the limit,
/// the cost, the traffic or the length of a silence.
#[derive(Debug, Clone)]
pub struct State {}

impl LeakyBucket {
    /// A queue that starts empty.
    pub fn new(quota: Quota) -> Self {
        todo!()
    }
}

impl Algorithm for LeakyBucket {
    type State = State;

    /// The state of a key that has made no request. `began` is when the limiter was created, and
    /// the key's first request may come at any time after that.
    fn start(&self, began: Time) -> State {
        todo!()
    }

    /// Answers with `Decision::allow`, `refuse` or `never`. Times are exact nanoseconds, rounded up.
    ///
    /// `limit` is the burst, `remaining` is the free room in the queue, rounded down, and the reset
    /// is the time until the queue is empty. `Decision::allow(..).after(nanos)` sets the delay.
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        todo!()
    }

    /// Records a request that `decide` has just allowed.
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        todo!()
    }
}
