//! What a hit counter is.

use crate::traced::Counter;

/// Every hit in the window is counted, also when several share a second.
#[test]
fn hits_are_counted() {
    Counter::with(300, [1, 2, 2]).count(4).is(3);
}

/// A hit counts while its age is under the window. At exactly that age it is gone.
#[test]
fn a_hit_leaves_at_exactly_one_window() {
    let counter = Counter::with(10, [5]);
    counter.count(14).is(1);
    counter.count(15).is(0);
}

/// A second of the next round starts from zero. It inherits nothing from a second one window before.
#[test]
fn a_new_second_starts_from_zero() {
    Counter::with(10, [5, 5, 15]).count(15).is(1);
}

/// Hits leave one by one as time goes on, as in this worked example.
#[test]
fn worked_example() {
    let counter = Counter::with(300, [1, 2, 3]);
    for timestamp in [4, 300, 301] {
        counter.count(timestamp);
    }
    counter.hit(302);
    counter.count(302);
    spec_kit::assert_transcript!("worked_example");
}
