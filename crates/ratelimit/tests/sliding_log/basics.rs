//! What a sliding log is. `Y` is a request that is allowed, and `n` one that is refused.

use ratelimit::SlidingLog;

use crate::support::{Key, at, quota};

/// The log admits its count. Requests at the same instant each count.
#[test]
fn requests_at_one_instant_each_count() {
    Key::new(SlidingLog::new, quota("3/10s")).requests(at(0.0), 5).is("YYYnn");
}

/// The window slides: each request leaves by itself, one period after it came.
#[test]
fn each_request_leaves_in_its_own_time() {
    let mut key = Key::new(SlidingLog::new, quota("2/10s"));
    key.requests(at(1.0), 1);
    key.requests(at(8.0), 1);
    key.requests(at(10.5), 1).is("n");
    key.requests(at(12.0), 2).is("Yn");
}

/// A refusal says when the oldest request leaves. The key has its whole quota back when the newest does.
#[test]
fn worked_example() {
    let mut key = Key::new(SlidingLog::new, quota("3/10s"));
    for now in [0.0, 2.0, 5.0, 6.0, 11.0, 11.0] {
        _ = key.check(at(now), 1);
    }
    spec_kit::assert_transcript!("worked_example");
}
