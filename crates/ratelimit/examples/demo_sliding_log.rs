//! A sliding log has no boundary burst: room comes back only as old requests leave.

use ratelimit::{Algorithm, SlidingLog, Time};

fn main() {
    let log = SlidingLog::new("100/min".parse().expect("the quota is well formed"));
    let mut state = log.start(Time::ZERO);
    let mut admitted = |second| {
        (0..4).filter(|_| log.check(&mut state, Time::from_secs(second), 1).allowed).count()
    };
    let rows = (50..190).step_by(10).map(|from| {
        (format!("{from} s"), (from..from + 10).map(&mut admitted).sum::<usize>() as f64)
    });
    demo_kit::chart(
        "100/min, and a client that sends 4 per second from 50 s on: admitted in each 10 s",
        "",
        rows,
    );
}
