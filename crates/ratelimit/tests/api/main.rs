//! Tests of the parts of the public API that no lab's specs cover.

mod concurrency;
mod guava;
mod keys;
mod quota_changes;
mod quotas;
mod races;
mod refunds;
mod replay;
mod stacking;
#[path = "../support/mod.rs"]
mod support;
mod waiting;

use ratelimit::{AnyAlgorithm, Keyed, Kind, ManualClock};

/// The algorithms that refuse a request over the limit. The other two only delay it.
const REFUSING: [Kind; 5] = [
    Kind::TokenBucket,
    Kind::FixedWindow,
    Kind::SlidingLog,
    Kind::SlidingCounter,
    Kind::LeakyBucket,
];

fn algorithm(kind: Kind, quota: &str) -> AnyAlgorithm {
    AnyAlgorithm::new(kind, support::quota(quota)).unwrap()
}

/// A keyed limiter, and the manual clock that it reads.
fn keyed(kind: Kind, quota: &str) -> (Keyed<String, AnyAlgorithm>, ManualClock) {
    let clock = ManualClock::new();
    (Keyed::with_clock(algorithm(kind, quota), &clock), clock)
}
