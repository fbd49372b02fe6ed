//! Timing for `cargo xtask lab NAME --race`, which compares the speed of an attempt with the
//! reference.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Calls `call` repeatedly with 0, 1, 2 and so on, and measures it.
///
/// It prints one tab-separated line for `--race` to read: `lap`, the name, the nanoseconds per
/// call, and the allocations per call.
pub fn lap<T>(name: &str, mut call: impl FnMut(u64) -> T) {
    const BATCH: u64 = 1_000;
    let mut calls = 0;
    let mut batch = || {
        (calls..calls + BATCH).for_each(|number| drop(black_box(call(black_box(number)))));
        calls += BATCH;
    };
    let mut nanos_per_call = |span| {
        let start = Instant::now();
        let mut batches = 0;
        while start.elapsed() < span {
            batch();
            batches += 1;
        }
        start.elapsed().as_nanos() as f64 / (batches * BATCH) as f64
    };
    // The first measurement is discarded: it only warms the processor's caches.
    nanos_per_call(Duration::from_millis(15));
    let nanos = nanos_per_call(Duration::from_millis(30));
    let allocations = allocation_counter::measure(batch).count_total as f64 / BATCH as f64;
    println!("lap\t{name}\t{nanos}\t{allocations}");
}

/// Hashes `number` to a value below `count`, so that consecutive numbers give keys in a
/// pseudo-random order.
pub fn scatter(number: u64, count: u64) -> u64 {
    let mixed = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % count
}
