//! A sliding window log.
//!
//! Read `algorithm.rs`, `decision.rs` and `quota.rs` first. `now.nanos()` is the time as a `u64`.
//! In this lab it is at most 250 years.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Algorithm, Decision, Quota, Time};

/// Admits `quota.count()` in any interval of the period's length, exactly. A request counts, with
/// its cost, while it is less than one period old.
#[derive(Debug, Clone)]
pub struct SlidingLog {}

/// What is remembered about one key. It may grow with the most admitted requests that have been in
/// the window at once, and with nothing else. It need not shrink.
///
/// A call may go through the requests that have expired since the last charge, and a refusal through
/// those that it must wait for. Otherwise it must not go through the log.
#[derive(Debug, Clone)]
pub struct State {}

impl SlidingLog {
    /// A limit of `quota.count()` in any interval of `quota.period()`.
    pub fn new(quota: Quota) -> Self {
        todo!()
    }
}

impl Algorithm for SlidingLog {
    type State = State;

    /// The state of a key that has made no request. `began` is when the limiter was created, and
    /// the key's first request may come at any time after that.
    fn start(&self, began: Time) -> State {
        todo!()
    }

    /// Answers with `Decision::allow`, `refuse` or `never`. Times are exact nanoseconds, rounded up.
    ///
    /// `limit` is the quota's count, and the reset is the time until every request has left the
    /// window.
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        todo!()
    }

    /// Records a request that `decide` has just allowed.
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        todo!()
    }
}
