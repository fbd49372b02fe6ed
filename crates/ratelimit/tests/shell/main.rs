//! All that is beyond the labs' cores.

mod concurrency;
mod keys;
mod pacers;
mod quotas;
mod races;
mod refunds;
mod replay;
mod retuning;
mod stacking;
#[path = "../support/mod.rs"]
mod support;
mod waiting;

use ratelimit::{AnyAlgorithm, Keyed, Kind, ManualClock};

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

fn keyed(kind: Kind, quota: &str) -> (Keyed<String, AnyAlgorithm>, ManualClock) {
    let clock = ManualClock::new();
    (Keyed::with_clock(algorithm(kind, quota), &clock), clock)
}
