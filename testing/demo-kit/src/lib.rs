//! Charts for the demos, and a stopwatch for the labs' races.
//!
//! ```
//! demo_kit::chart("Hit ratio", "%", [("small", 25.0), ("large", 75.0)]);
//! ```

#![forbid(unsafe_code)]

pub mod caches;

use std::fmt::Display;
use std::hint::black_box;
use std::time::{Duration, Instant};

const BAR_WIDTH: f64 = 40.0;
/// The blocks from none to seven eighths.
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/// Prints a bar for each label. The longest is the largest value.
pub fn chart(title: &str, unit: &str, rows: impl IntoIterator<Item = (impl Display, f64)>) {
    let rows: Vec<_> = rows.into_iter().map(|(label, value)| (label.to_string(), value)).collect();
    let largest = rows.iter().map(|row| row.1).fold(f64::MIN_POSITIVE, f64::max);
    let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    let decimals = if rows.iter().all(|row| row.1.fract() == 0.0) { 0 } else { 2 };
    println!("\n{title}");
    for (label, value) in rows {
        let eighths = (value / largest * BAR_WIDTH * 8.0).round() as usize;
        let bar = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
        println!("  {label:>width$} │{bar} {value:.decimals$}{unit}");
    }
}

/// Times `call`, which is given a number that counts up, and prints a line for `--race` to read.
pub fn lap<T>(name: &str, mut call: impl FnMut(u64) -> T) {
    const BATCH: u64 = 1_000;
    let mut calls = 0;
    let mut batch = || {
        (calls..calls + BATCH).for_each(|number| drop(black_box(call(black_box(number)))));
        calls += BATCH;
    };
    let mut nanos_a_call = |span| {
        let (start, mut batches) = (Instant::now(), 0);
        while start.elapsed() < span {
            batch();
            batches += 1;
        }
        start.elapsed().as_nanos() as f64 / (batches * BATCH) as f64
    };
    // The first stretch only warms up.
    nanos_a_call(Duration::from_millis(15));
    let nanos = nanos_a_call(Duration::from_millis(30));
    let allocations = allocation_counter::measure(batch).count_total as f64 / BATCH as f64;
    println!("lap\t{name}\t{nanos}\t{allocations}");
}

/// One of `count` numbers, which jumps about as `number` counts up.
pub fn scatter(number: u64, count: u64) -> u64 {
    let stirred = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((stirred ^ (stirred >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % count
}
