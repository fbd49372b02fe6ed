//! What a call's work and a counter's memory must not depend on, on each shape of traffic.

use hitcounter::HitCounter;
use spec_kit::{Bound, Cost, memory_stays_level};

/// A counter that has had a hit in each second of its first window.
fn full(window: usize) -> HitCounter {
    let counter = HitCounter::new(window as u64).unwrap();
    (0..window as u64).for_each(|second| counter.hit(second));
    counter
}

/// Memory follows the window, whatever the pattern of timestamps, and even if nobody ever counts.
#[test]
fn memory_is_level_on_any_traffic() {
    type Timestamp = fn(u64) -> u64;
    let shapes: [(&str, Timestamp); 5] = [
        ("one long silence, and then a hit in each second", |round| 1_000 + round),
        ("a hit every 7 seconds", |round| 7 * round),
        ("bursts of 10 seconds, each after a silence", |round| round + round / 10 * 100),
        ("hits that alternate between two seconds", |round| 20 + round % 2),
        ("one hit far ahead, and then hits that are too late", |round| {
            if round == 0 { 1 << 40 } else { round }
        }),
    ];
    for (traffic, timestamp) in shapes {
        memory_stays_level(traffic, full(16), |counter, round| {
            counter.hit(timestamp(round as u64));
        });
    }
    let traffic = "window 1,000, all full; late hits of every age";
    memory_stays_level(traffic, full(1_000), |counter, round| {
        counter.hit(round as u64 * 7 % 1_000);
    });
    memory_stays_level(
        "a count, and an add of no hits, in each second",
        full(16),
        |counter, round| {
            counter.count(round as u64);
            counter.add(round as u64, 0);
        },
    );
}

/// Recording a hit does not go through the window. Only a count may do that.
#[test]
fn a_hit_does_not_walk_the_window() {
    let cost = Cost::new(Bound::Logarithmic, "seconds in the window");
    cost.check("every hit in one second", full, |counter, round| {
        let second = round.size as u64;
        round.measure("hit", || counter.hit(second));
        round.measure("add", || counter.add(second, 2));
    });
    cost.check("each second's first hit comes after that of the next", full, |counter, round| {
        let second = (round.size + 2 * round.number) as u64;
        round.measure("hit", || counter.hit(second + 1));
        round.measure("a late hit", || counter.hit(second));
    });
    cost.check("a hit in each second, and one that is 2 s late", full, |counter, round| {
        let second = (round.size + round.number) as u64;
        round.measure("hit", || counter.hit(second));
        round.measure("a late hit", || counter.hit(second - 2));
    });
}

/// No call's work grows with the length of a silence, or with the number of hits.
#[test]
fn silences_and_large_counts_are_one_step() {
    let cost = Cost::new(Bound::Logarithmic, "windows of silence");
    cost.check(
        "window 8: a hit after each silence",
        |_| full(8),
        |counter, round| {
            let second = ((round.number + 1) * round.size * 8) as u64;
            round.measure("count", || counter.count(second));
            round.measure("hit", || counter.hit(second));
        },
    );
    let cost = Cost::new(Bound::Logarithmic, "hits in a second");
    cost.check(
        "window 8: an add and a count in each second",
        |_| full(8),
        |counter, round| {
            let second = 8 + round.number as u64;
            let hits = round.size as u64;
            round.measure("add", || counter.add(second, hits));
            round.measure("count", || counter.count(second));
            round.measure("count_last", || counter.count_last(second, 4));
        },
    );
}
