//! Series and rates, the clocked and keyed forms, and the extremes.

use std::time::Duration;

use hitcounter::{
    Buckets, ClockedCounter, ConfigError, HitCounter, KeyedCounter, ManualClock, TooManyKeys,
};

const MILLI: Duration = Duration::from_millis(1);

fn four_quarters() -> Buckets {
    Buckets::new(1_000 * MILLI, 250 * MILLI).unwrap()
}

#[test]
fn the_series_and_the_rate_cover_the_window() {
    let counter = HitCounter::new(4).unwrap();
    [1, 3, 3, 5, 4].into_iter().for_each(|second| counter.hit(second));
    assert_eq!(counter.series(6).collect::<Vec<_>>(), [2, 1, 1, 0]);
    assert_eq!(counter.series(0).collect::<Vec<_>>(), [0, 2, 1, 1]);
    assert_eq!(counter.rate(6), 1.0);
}

#[test]
fn millions_of_hits_allocate_nothing_and_overflow_no_lane() {
    let counter = HitCounter::new(300).unwrap();
    let usage = allocation_counter::measure(|| {
        (0..1_000).for_each(|second| counter.hit(second));
        (0..3_000).for_each(|_| counter.add(2_000, 999));
    });
    assert_eq!((usage.count_total, counter.count(2_000)), (0, 2_997_000));
}

#[test]
fn any_window_works_and_counts_saturate() {
    let counter = HitCounter::new(u64::MAX).unwrap();
    for second in [1, 1, 1 << 60] {
        counter.add(second, u64::MAX - 1);
    }
    assert_eq!((counter.count(u64::MAX), counter.count_last(1 << 60, 9)), (u64::MAX, u64::MAX - 1));
}

#[test]
fn a_window_must_be_whole_buckets() {
    assert_eq!(Buckets::new(Duration::ZERO, MILLI), Err(ConfigError::EmptyWindow));
    for (window, width) in
        [(10 * MILLI, 3 * MILLI), (MILLI, Duration::ZERO), (Duration::MAX, MILLI)]
    {
        assert_eq!(Buckets::new(window, width), Err(ConfigError::UnevenBuckets));
    }
}

#[test]
fn the_clocked_and_keyed_forms_move_in_buckets() {
    let clock = ManualClock::new();
    let plain = ClockedCounter::with_clock(four_quarters(), &clock);
    let keyed = KeyedCounter::with_clock(four_quarters(), &clock, 10);
    for (pause, hits, count) in [(240, 1, 1), (10, 2, 3), (749, 4, 7), (1, 8, 14)] {
        clock.advance(pause * MILLI);
        plain.add(hits);
        assert_eq!((plain.count(), keyed.add("a", hits)), (count, Ok(count)));
    }
    assert!(plain.series().eq([2, 0, 4, 8]) && keyed.series("a").eq([2, 0, 4, 8]));
    assert_eq!((plain.count_last(251 * MILLI), keyed.count_last("a", 251 * MILLI)), (12, 12));
    assert_eq!((plain.rate(), keyed.rate("a"), keyed.count("b")), (14.0, 14.0, 0));
}

#[test]
fn idle_keys_expire_and_live_ones_are_never_dropped_for_room() {
    let clock = ManualClock::new();
    let keyed = KeyedCounter::with_clock(four_quarters(), &clock, 100);
    assert_eq!((0..200).filter(|key| keyed.hit(key) == Err(TooManyKeys)).count(), 100);
    clock.advance(999 * MILLI);
    assert!((0..100).all(|key| keyed.count(&key) == 1));
    clock.advance(1_001 * MILLI);
    assert!((0..100).all(|key| keyed.count(&key) == 0));
    assert!(keyed.is_empty());
}
