//! A token bucket that calls a closure each time it is asked for a decision.

use std::sync::Arc;

use ratelimit::{Algorithm, Decision, Time, TokenBucket};

#[derive(Clone)]
pub struct Spy(TokenBucket, Arc<dyn Fn() + Send + Sync>);

impl Spy {
    pub fn new(quota: &str, on_decide: impl Fn() + Send + Sync + 'static) -> Self {
        Self(TokenBucket::new(crate::support::quota(quota)), Arc::new(on_decide))
    }
}

impl Algorithm for Spy {
    type State = <TokenBucket as Algorithm>::State;

    fn start(&self, began: Time) -> Self::State {
        self.0.start(began)
    }

    fn decide(&self, state: &Self::State, now: Time, cost: u64) -> Decision {
        self.1();
        self.0.decide(state, now, cost)
    }

    fn charge(&self, state: &mut Self::State, now: Time, cost: u64) {
        self.0.charge(state, now, cost);
    }
}
