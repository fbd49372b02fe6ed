//! What each algorithm is. `Y` is a request that is allowed, and `n` one that is refused.

use ratelimit::{FixedWindow, SlidingCounter, TokenBucket};
use spec_kit::expect;

use crate::support::{Key, at, bucket, quota, secs};

/// A token bucket starts full, and each request takes a token until there is none.
#[test]
fn token_bucket_starts_full() {
    Key::new(TokenBucket::new, bucket("1/s", 3)).requests(at(0.0), 4).is("YYYn");
}

/// Tokens come back at the quota's rate, by the `now` that is passed in and by no other clock.
#[test]
fn token_bucket_refills_as_now_moves() {
    let mut key = Key::new(TokenBucket::new, bucket("1/s", 3));
    key.requests(at(0.0), 3);
    key.requests(at(2.0), 3).is("YYn");
}

/// However long it is idle, a bucket holds no more than its burst.
#[test]
fn token_bucket_holds_no_more_than_the_burst() {
    let mut key = Key::new(TokenBucket::new, bucket("1/s", 3));
    key.requests(at(0.0), 1);
    key.requests(at(60.0), 5).is("YYYnn");
}

/// A fraction of a token is kept. Half a token left over and half a token later make one.
#[test]
fn fractions_of_a_token_add_up() {
    let mut key = Key::new(TokenBucket::new, bucket("1/s", 2));
    key.requests(at(0.0), 2);
    key.requests(at(1.5), 2).is("Yn");
    key.requests(at(2.0), 2).is("Yn");
}

/// A decision says what remains, when to retry, and when the bucket is full again.
#[test]
fn token_bucket_example() {
    let mut key = Key::new(TokenBucket::new, bucket("1/s", 5));
    key.requests(at(0.0), 7);
    (0..3).for_each(|_| _ = key.check(at(2.5), 1));
    key.requests(at(60.0), 7);
    spec_kit::assert_transcript!("token_bucket");
}

/// A fixed window admits its count. Windows start at multiples of the period, not at a first request.
#[test]
fn fixed_windows_follow_the_calendar() {
    let mut key = Key::new(FixedWindow::new, quota("2/10s"));
    key.requests(at(7.0), 3).is("YYn");
    key.requests(at(10.0), 3).is("YYn");
}

/// A fixed window tells a refused client to come back when the window ends.
#[test]
fn fixed_window_retries_at_its_end() {
    let mut key = Key::new(FixedWindow::new, quota("2/10s"));
    expect("reset_after", key.check(at(3.0), 2).reset_after, secs(7.0));
    expect("retry_after", key.check(at(4.0), 1).retry_after, Some(secs(6.0)));
}

/// A sliding counter admits while `previous x share still inside + current + cost <= limit`.
#[test]
fn sliding_counter_weighs_the_previous_window() {
    let mut key = Key::new(SlidingCounter::new, quota("4/10s"));
    key.requests(at(1.0), 5).is("YYYYn");
    key.requests(at(15.0), 3).is("YYn");
}

/// A sliding counter's retry time is when the estimate has fallen enough, not the window's end.
/// The key has its whole quota back once both windows' requests have faded.
#[test]
fn sliding_counter_example() {
    let mut key = Key::new(SlidingCounter::new, quota("10/min"));
    key.requests(at(30.0), 8);
    key.requests(at(65.0), 5);
    _ = key.check(at(65.0), 1);
    _ = key.check(at(75.0), 1);
    _ = key.peek(at(105.0), 0);
    key.requests(at(105.0), 3);
    spec_kit::assert_transcript!("sliding_counter");
}
