//! The boundary burst: what each algorithm lets through just before and just after a minute ends.

use ratelimit::{Algorithm, FixedWindow, SlidingCounter, Time, TokenBucket};

/// Counts the requests admitted up to `seconds`, for a client that is idle until 59 s and then sends
/// requests every 100 ms until it is refused.
fn admitted_by(algorithm: impl Algorithm, seconds: u64) -> f64 {
    let mut state = algorithm.start(Time::ZERO);
    let greedy = |tenth| {
        let now = Time::from_millis(tenth * 100);
        (0..1_000).take_while(|_| algorithm.check(&mut state, now, 1).allowed).count()
    };
    (590..seconds * 10).map(greedy).sum::<usize>() as f64
}

fn main() {
    let quota = "100/min".parse().expect("the quota is well formed");
    for (title, end) in
        [("the 2 s around the minute's end", 61), ("the 60 s from just before it", 119)]
    {
        let rows = [
            ("fixed window", admitted_by(FixedWindow::new(quota), end)),
            ("sliding counter", admitted_by(SlidingCounter::new(quota), end)),
            ("token bucket", admitted_by(TokenBucket::new(quota), end)),
        ];
        demo_kit::chart(&format!("100/min: admitted in {title}"), "", rows);
    }
}
