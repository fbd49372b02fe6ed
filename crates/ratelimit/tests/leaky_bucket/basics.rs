//! What a leaky bucket is. `Y` is a request that is allowed, and `n` one that is refused.

use ratelimit::LeakyBucket;
use spec_kit::expect;

use crate::support::{Key, at, bucket, secs};

/// A request that finds the queue empty goes at once.
#[test]
fn the_first_request_does_not_wait() {
    let decision = Key::new(LeakyBucket::new, bucket("2/s", 4)).check(at(0.0), 1);
    expect("allowed", decision.allowed, true);
    expect("delay", decision.delay, secs(0.0));
}

/// Requests that arrive together are told to go one interval apart.
#[test]
fn requests_leave_evenly_spaced() {
    let mut key = Key::new(LeakyBucket::new, bucket("2/s", 4));
    for delay in [0.0, 0.5, 1.0] {
        expect("delay", key.check(at(0.0), 1).delay, secs(delay));
    }
}

/// The queue holds the burst, counting the request that goes at once. More are refused.
#[test]
fn the_queue_is_bounded() {
    Key::new(LeakyBucket::new, bucket("2/s", 4)).requests(at(0.0), 6).is("YYYYnn");
}

/// A refusal says when there will be room. The key has its whole quota back when the queue has drained.
#[test]
fn worked_example() {
    let mut key = Key::new(LeakyBucket::new, bucket("2/s", 4));
    for now in [0.0, 0.0, 0.0, 0.0, 0.0, 1.25] {
        _ = key.check(at(now), 1);
    }
    spec_kit::assert_transcript!("worked_example");
}
