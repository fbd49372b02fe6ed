//! Compares `hitcounter` with a bare atomic add, and with pingora-limits, whose counts are only
//! estimates.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use benches::input::{self, Key, format_size};
use benches::lower_bound::KnownKeys;
use benches::{Goal, LOWER_BOUND, OURS, Suite};
use hitcounter::{Buckets, HitCounter, KeyedCounter};

// The names of the cases, each of which is a row of the report.
const HIT: &str = "HitCounter::hit";
const SHARED: &str = "HitCounter::hit, threads";
const SPARSE: &str = "HitCounter::hit, a new second each time";
const KEYED: &str = "KeyedCounter::hit";

// The names of the other contenders.
const ADD: &str = "an atomic add";
const PINGORA: &str = "pingora-limits";

/// Times one counter, first with every hit in the same second and then with each in a new one.
fn unkeyed(suite: &mut Suite) {
    let new = || (HitCounter::new(300).expect("the window is not zero"), AtomicU64::new(0));
    let same_second = vec![1_700_000_000; 1 << 12];
    for (case, threads) in [(HIT, 1), (SHARED, 2), (SHARED, 16)] {
        let name = format!("{threads} threads");
        let (ours, atomic) = new();
        suite.time_threads([case, &name, OURS], threads, &same_second, |&second| ours.hit(second));
        suite.time_threads([case, &name, ADD], threads, &same_second, |_| {
            atomic.fetch_add(1, Relaxed)
        });
    }
    let (ours, atomic) = new();
    let mut second = 0;
    suite.time([SPARSE, "1 thread", OURS], &same_second, |_| {
        second += 1;
        ours.hit(second);
    });
    suite.time([SPARSE, "1 thread", ADD], &same_second, |_| atomic.fetch_add(1, Relaxed));
}

fn keyed<K: Key>(suite: &mut Suite) {
    let window = Duration::from_secs(60);
    let buckets = Buckets::new(window, Duration::from_secs(1)).expect("seconds divide a minute");
    for (size, threads) in [(1, 1), (10_000, 1), (1_000_000, 1), (10_000, 2), (10_000, 16)] {
        let name = format!("{} {} keys, {threads} threads", K::NAME, format_size(size));
        let keys = input::uniform::<K>(input::varied(size), (size * 2).max(1 << 16));
        let lower_bound = KnownKeys::new(&keys);
        suite.time_threads([KEYED, &name, LOWER_BOUND], threads, &keys, |key| {
            lower_bound.touch(key)
        });
        let ours = KeyedCounter::with_max_keys(buckets, usize::MAX);
        suite.time_threads([KEYED, &name, OURS], threads, &keys, |key| ours.hit(key));
        let peer = pingora_limits::rate::Rate::new(window);
        suite.time_threads([KEYED, &name, PINGORA], threads, &keys, |key| peer.observe(key, 1));
    }
}

fn main() {
    let mut suite = Suite::new("hitcounter");
    unkeyed(&mut suite);
    keyed::<u64>(&mut suite);
    keyed::<String>(&mut suite);
    // These ratios mean that a hit may take twice as long as an atomic add, and should take 1.2
    // times as long.
    suite.compare(HIT, &[ADD], Some(Goal { floor: 0.5, target: 0.83 }));
    suite.compare(SHARED, &[ADD], None);
    suite.compare(SPARSE, &[ADD], None);
    suite.compare(KEYED, &[PINGORA], Some(Goal { floor: 0.0, target: 2.0 }));

    let mut counter = None;
    let usage = allocation_counter::measure(|| counter = HitCounter::new(300).ok());
    suite.add_figure("bytes for a window of 300", OURS, usage.bytes_current as f64);
    suite.finish();
}
