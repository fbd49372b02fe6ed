//! A sliding window counter.
//!
//! Read `algorithm.rs`, `decision.rs` and `quota.rs` first. `now.nanos()` is the time as a `u64`.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use crate::{Algorithm, Decision, Quota, Time};

/// Admits while `previous x share still inside + current + cost <= limit`.
///
/// Windows start at multiples of the period. A quarter of the way through one, three quarters of
/// the window before it are still inside.
#[derive(Debug, Clone)]
pub struct SlidingCounter {}

/// What is remembered about one key.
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

    /// The state of a key that has made no request. Its first may come at any time from `began` on.
    fn start(&self, began: Time) -> State {
        todo!()
    }

    /// Answers with `Decision::allow`, `refuse` or `never`. Times are exact nanoseconds, rounded up.
    ///
    /// The limit is the count, and what remains is the limit less the estimate, rounded down. The
    /// reset is when the estimate reaches 0.
    fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
        todo!()
    }

    /// Records a request that `decide` has just allowed.
    fn charge(&self, state: &mut State, now: Time, cost: u64) {
        todo!()
    }
}
