//! A sliding window counter.
//!
//! Read `algorithm.rs`, `decision.rs` and `quota.rs` first. `now.nanos()` is the time as a `u64`.
//! In this lab it is at most 250 years.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Algorithm, Decision, Quota, Time};

/// Admits a request if `previous * overlap + current + cost <= limit`.
///
/// `previous` and `current` are the counts of two fixed windows, which start at multiples of the
/// period. `overlap` is the fraction of the previous window that lies within the last period: a
/// quarter of the way through the current window, it is three quarters.
#[derive(Debug, Clone)]
pub struct SlidingCounter {}

/// What is remembered about one key. Its size, and the work of a call, must not grow with the limit,
/// the cost, the traffic or the length of a silence.
#[derive(Debug, Clone)]
pub struct State {}

impl SlidingCounter {
    /// A limit of `quota.count()` in a window of `quota.period()`, by estimate.
    pub fn new(quota: Quota) -> Self {
        todo!()
    }
}

impl Algorithm for SlidingCounter {
    type State = State;

    /// The state of a key that has made no request. `began` is when the limiter was created, and
    /// the key's first request may come at any time after that.
    fn start(&self, began: Time) -> State {
        todo!()
    }

    /// Answers with `Decision::allow`, `refuse` or `never`. Times are exact nanoseconds, rounded up.
    ///
    /// `limit` is the quota's count. The estimate is `previous * overlap + current`. `remaining` is
    /// what the estimate leaves of the limit, rounded down. The reset is the time until it is 0.
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        todo!()
    }

    /// Records a request that `decide` has just allowed.
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        todo!()
    }
}
