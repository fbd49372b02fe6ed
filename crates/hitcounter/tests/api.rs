//! Series and rates, the clocked and keyed forms, and the extremes.

use std::ops::Range;
use std::time::Duration;

use hitcounter::{
    Buckets, ClockedCounter, ConfigError, HitCounter, KeyedCounter, ManualClock, TooManyKeys,
};
use proptest::prelude::*;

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
fn millions_of_hits_allocate_nothing_and_overflow_no_stripe() {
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

#[test]
fn a_key_counts_as_a_list_of_its_hits_does() {
    let hits = prop_oneof![4 => 0..3_u64, 1 => Just(u64::MAX - 1)];
    let step = (prop_oneof![0..300_u32, 0..1_300_u32], hits);
    spec_kit::check_random_calls(1..6_u64, step, |span, steps| {
        let clock = ManualClock::new();
        let mut all = Vec::new();
        let keyed = KeyedCounter::with_clock(four_quarters(), &clock, 10);
        for &(pause, hits) in steps {
            clock.advance(pause * MILLI);
            let now = clock.now().nanos() / 250_000_000;
            all.push((now, hits));
            let sum = |ages: Range<u64>| {
                let inside = all.iter().filter(|(bucket, _)| ages.contains(&(now - bucket)));
                inside.fold(0_u64, |sum, (_, hits)| sum.saturating_add(*hits))
            };
            assert_eq!(keyed.add("a", hits), Ok(sum(0..4)));
            assert_eq!(keyed.count_last("a", span as u32 * 250 * MILLI), sum(0..span.min(4)));
            assert!(keyed.series("a").eq((0..4).rev().map(|age| sum(age..age + 1))));
        }
    });
}
