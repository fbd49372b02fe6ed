//! Memory follows the window, not the traffic.

use hitcounter::HitCounter;
use spec_kit::{note, require};

use crate::traced::Counter;

fn require_small(traffic: impl Fn(&HitCounter)) {
    let counter = HitCounter::new(300).unwrap();
    let grown = allocation_counter::measure(|| traffic(&counter)).bytes_max;
    require(grown <= 50_000, "a few bytes for each second of the window", format!("{grown} bytes"));
}

/// A timestamp for each hit is right, but grows with the traffic: a million hits a second would
/// take gigabytes. That is why hits are counted in a bucket for each second.
#[test]
fn memory_does_not_grow_with_hits() {
    note("window 300: 1,000 hits in each of 300 seconds");
    require_small(|counter| (0..300_000).for_each(|hit| counter.hit(hit / 1_000)));
}

/// Seconds that have left the window take no memory, even if nobody ever asks for a count.
#[test]
fn memory_does_not_grow_with_time() {
    note("window 300: a hit in each of 100,000 seconds");
    require_small(|counter| (0..100_000).for_each(|second| counter.hit(second)));
}

/// Billions of hits at once are one addition, and the count needs more than 32 bits.
#[test]
fn billions_of_hits_are_one_step() {
    let counter = Counter::with(300, []);
    counter.add(1, 5_000_000_000);
    counter.count(1).is(5_000_000_000);
}

/// A hit takes about as long with a wide window as with a narrow one. Shifting an array along for
/// each new second does not.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_the_window() {
    let full = |window: usize| {
        let counter = HitCounter::new(window as u64).unwrap();
        (0..window as u64).for_each(|second| counter.hit(second));
        counter
    };
    spec_kit::stays_flat("a hit in a new second", full, |counter, window, count| {
        counter.hit((window + count) as u64);
    });
}
