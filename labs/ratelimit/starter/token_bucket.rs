//! A token bucket.
//!
//! Read `algorithm.rs`, `decision.rs` and `quota.rs` first. `now.nanos()` is the time as a `u64`.
//! In this lab it is at most 250 years.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Algorithm, Decision, Quota, Time};

/// Holds up to `quota.burst()` tokens, and gains `quota.count()` of them in each period, smoothly.
/// A request takes its cost in tokens, or is refused.
#[derive(Debug, Clone)]
pub struct TokenBucket {}

/// What is remembered about one key. Its size, and the work of a call, must not grow with the limit,
/// the cost, the traffic or the length of a silence.
#[derive(Debug, Clone)]
pub struct State {}

impl TokenBucket {
    /// A bucket that starts full.
    pub fn new(quota: Quota) -> Self {
        todo!()
    }
}

impl Algorithm for TokenBucket {
    type State = State;

    /// The state of a key that has made no request. `began` is when the limiter was created, and
    /// the key's first request may come at any time after that.
    fn start(&self, began: Time) -> State {
        todo!()
    }

    /// Answers with `Decision::allow`, `refuse` or `never`. Times are exact nanoseconds, rounded up.
    ///
    /// `limit` is the burst, `remaining` is the number of whole tokens left, and the reset is the
    /// time until the bucket is full.
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        todo!()
    }

    /// Records a request that `decide` has just allowed.
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        todo!()
    }
}
