//! After a flood of keys that are each seen once, ordinary calls free their memory.

use ratelimit::{Clock, Keyed, ManualClock, Time, TokenBucket};

fn main() {
    let clock = ManualClock::new();
    let bucket = TokenBucket::new("1/5s".parse().expect("the quota is well formed"));
    let limiter = Keyed::with_clock(bucket, Clock::from(&clock));
    let keys_after = |second: u64| {
        for millis in second * 1_000..(second + 2) * 1_000 {
            clock.set(Time::from_millis(millis));
            let keys = if second < 10 { millis * 5..millis * 5 + 5 } else { 0..1 };
            keys.for_each(|key| _ = limiter.check(&key));
        }
        (format!("{} s", second + 2), limiter.len() as f64)
    };
    let title = "Keys kept at 1/5s: 5,000 new keys per second for 10 s, and then only one client";
    demo_kit::chart(title, "", (0..24).step_by(2).map(keys_after));
}
