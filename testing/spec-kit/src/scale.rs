//! Two ways to tell O(1) from O(n): count the work, or watch the time grow.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::time::{Duration, Instant};

use crate::answer::{note, require};

thread_local! {
    static TOUCHES: Cell<u64> = const { Cell::new(0) };
}

/// A key that counts each time it is hashed, compared or cloned.
#[derive(Debug, Eq)]
pub struct Counted(pub usize);

impl Counted {
    /// How often keys were touched on this thread while `work` ran.
    pub fn touches(work: impl FnOnce()) -> u64 {
        let before = TOUCHES.get();
        work();
        TOUCHES.get() - before
    }

    fn touch(&self) -> usize {
        TOUCHES.set(TOUCHES.get() + 1);
        self.0
    }
}

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        self.touch() == other.0
    }
}

impl Hash for Counted {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.touch().hash(hasher);
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self(self.touch())
    }
}

/// The largest is a thousand times the smallest. Going up in steps stops slow code early.
const SIZES: [usize; 4] = [1 << 8, 1 << 12, 1 << 15, 1 << 18];
/// Cache misses cost O(1) code under 10 times across these sizes. O(n) code pays several hundred.
const MARGIN: u32 = 40;

/// Fails if `step` gets far slower as the thing that `build` makes gets larger. `step` is given the
/// size, and a number that counts up from zero.
///
/// This reads the real clock, so a spec that uses it is `#[ignore]`d: the lab runs it, and
/// `cargo test` does not.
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
    // The floor keeps a coarse clock, or a call that is next to free, from setting the bar.
    (0..9).map(batch).min().unwrap_or_default().max(Duration::from_nanos(25))
}
