//! Times a call at growing sizes.
//!
//! Counting steps is more exact, but cannot see inside `memmove`. So shifting a whole array, as
//! `Vec::remove(0)` does, shows only on a stopwatch.

use std::time::{Duration, Instant};

use crate::answer::{note, require};

/// The largest is a thousand times the smallest. Going up in steps stops slow code early.
const SIZES: [usize; 4] = [1 << 8, 1 << 12, 1 << 15, 1 << 18];
/// How many times slower a call may get. Across these sizes, cache misses make O(1) code under 10
/// times slower, while O(n) code gets several hundred times slower.
const MARGIN: u32 = 40;

/// Fails if `step` gets far slower as the thing that `build` makes gets larger. `step` is given the
/// size, and a number that counts up from zero.
///
/// This reads the real clock, so a spec that uses it is `#[ignore]`d: the lab and
/// `cargo xtask growth` run it, and `cargo test` does not.
pub fn stays_flat<S>(what: &str, build: impl Fn(usize) -> S, step: impl Fn(&mut S, usize, usize)) {
    let time_at = |size| {
        let time = best_time(&mut build(size), |subject, count| step(subject, size, count));
        note(format_args!("{what}, at size {size}: {time:?}"));
        time
    };
    let base = time_at(SIZES[0]);
    for size in &SIZES[1..] {
        let time = time_at(*size);
        require(
            time < base * MARGIN,
            "about the same time at every size",
            format_args!("{:.0} times as long at size {size}", time.div_duration_f64(base)),
        );
    }
}

/// Noise only ever adds time, so the best of several batches is the one to trust.
fn best_time<S>(subject: &mut S, step: impl Fn(&mut S, usize)) -> Duration {
    const BATCH: usize = 100;
    let batch = |number: usize| {
        let start = Instant::now();
        (0..BATCH).for_each(|count| step(subject, number * BATCH + count));
        start.elapsed() / BATCH as u32
    };
    // Without a least time, a coarse clock or a call that is nearly free would make the limit
    // impossibly low.
    (0..9).map(batch).min().unwrap_or_default().max(Duration::from_nanos(25))
}
