//! Sequences that short random ones do not reach: wide windows, long silences and large numbers.

use hitcounter::HitCounter;
use proptest::prelude::*;
use proptest::sample::select;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use spec_kit::{call, note};

use crate::naive::compare;
use crate::traced::Call;

/// A length of time: so many quarters of the window, plus so many seconds.
#[derive(Debug, Clone, Copy)]
struct Span {
    quarters: i64,
    seconds: i64,
}

impl Span {
    fn in_seconds(self, window: u64) -> i64 {
        window as i64 * self.quarters / 4 + self.seconds
    }
}

/// Mostly short, but also close to a multiple of the window or to a power of two, and sometimes
/// backwards.
fn any_span() -> impl Strategy<Value = Span> {
    let quarters = prop_oneof![5 => Just(0), 4 => -5..=5_i64, 1 => select(vec![8, 12, 1 << 10])];
    let seconds = prop_oneof![8 => Just(0), 8 => -1..=2_i64, 1 => select(vec![1 << 16, 1 << 32])];
    (quarters, seconds).prop_map(|(quarters, seconds)| Span { quarters, seconds })
}

/// Counts are exact for any window up to a day, any timestamp, and any number of hits at once.
#[test]
fn agrees_with_the_model_at_any_size() {
    let window = select(vec![1, 2, 7, 60, 64, 300, 301, 1_000, 4_099, 86_400]);
    let start =
        select(vec![0, 1_800_000_000, (1 << 32) - 3, (1 << 44) - 3, (1 << 63) - 3, u64::MAX - 999]);
    let call = prop_oneof![
        3 => Just(Call::Hit),
        2 => select(vec![0, 2, 255, 1 << 16, 1 << 20, 1 << 32, 1 << 55]).prop_map(Call::Add),
        2 => Just(Call::Count),
        2 => Just(Call::CountLast(0)),
        1 => Just(Call::CountLast(u64::MAX)),
    ];
    spec_kit::check_random_calls(
        (window, start),
        (any_span(), call, any_span()),
        |(window, start), steps| {
            let mut now: u64 = start;
            let timed = steps.iter().map(|&(pause, call, span)| {
                now = now.saturating_add_signed(pause.in_seconds(window));
                match call {
                    Call::CountLast(0) => {
                        (now, Call::CountLast(span.in_seconds(window).unsigned_abs()))
                    }
                    other => (now, other),
                }
            });
            compare(window, timed);
        },
    );
}

/// Counts stay exact through hours of dense traffic, with late hits and with silences that let
/// many seconds leave at once.
#[test]
fn a_long_run_stays_exact() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut now: u64 = 1_000;
    let step = |_| {
        now += if rng.random_ratio(1, 400) {
            rng.random_range(100..700)
        } else {
            rng.random_range(0..2)
        };
        match rng.random_range(0..10) {
            0..6 => (now, Call::Hit),
            6 | 7 => (now - rng.random_range(0..330), Call::Hit),
            8 => (now, Call::CountLast(rng.random_range(0..330))),
            _ => (now + rng.random_range(0..3) * 100, Call::Count),
        }
    };
    compare(300, (0..20_000).map(step));
}

/// One second can hold over a million single hits.
#[test]
fn a_million_hits_in_one_second() {
    note("window 300: 1,100,000 x hit(5)");
    let counter = HitCounter::new(300).unwrap();
    (0..1_100_000).for_each(|_| counter.hit(5));
    call("count(5)", || counter.count(5)).is(1_100_000);
}

/// Counts stay exact when the hits over the counter's whole life are more than a `u64` can hold.
#[test]
fn a_lifetime_of_hits_does_not_overflow() {
    let add_and_count = |step: u64| {
        [Call::Add(1 << 61), Call::Count, Call::CountLast(4)].map(|call| (step * 3, call))
    };
    compare(10, (0..100).flat_map(add_and_count));
    for (gap, late) in [(10, 0), (10, 1), (500, 0)] {
        spec_kit::clear_trace();
        let most = Call::Add(u64::MAX - 5);
        compare(
            10,
            [
                (5, most),
                (6, Call::Count),
                (6 + gap, Call::Hit),
                (6 + gap - late, most),
                (0, Call::Count),
            ],
        );
        compare(
            10,
            [(5, most), (5 + gap, most), (5, most), (0, Call::Count), (0, Call::CountLast(1))],
        );
    }
}
