//! A leaky bucket turns bursts into an even flow.

use ratelimit::{Algorithm, LeakyBucket, Quota, Time};

/// How many requests arrive in each second.
const ARRIVALS: [usize; 10] = [12, 0, 0, 1, 0, 0, 0, 5, 0, 0];

fn main() {
    let quota = "2/s".parse().and_then(|quota: Quota| quota.with_burst(8));
    let bucket = LeakyBucket::new(quota.expect("the quota is well formed"));
    let mut state = bucket.start(Time::ZERO);
    let mut departures = [0; ARRIVALS.len()];
    for (second, count) in (0..).zip(ARRIVALS) {
        let decisions = (0..count).map(|_| bucket.check(&mut state, Time::from_secs(second), 1));
        for decision in decisions.filter(|decision| decision.allowed) {
            departures[(second + decision.delay.as_secs()) as usize] += 1;
        }
    }
    for (title, counts) in [("Arriving", ARRIVALS), ("Leaving a queue of 8 at 2/s", departures)] {
        demo_kit::chart(
            title,
            "",
            (0..).zip(counts).map(|(second, count)| (format!("{second} s"), count as f64)),
        );
    }
}
