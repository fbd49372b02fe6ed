use demo_kit::{lap, scatter};
use ratelimit::{Clock, Keyed, TokenBucket};

fn main() {
    let bucket = TokenBucket::new("10/min".parse().expect("the quota is well formed"));
    let keys: Vec<_> = (0..10_000).map(|key| format!("client-{key}")).collect();
    let limiter = Keyed::with_clock(bucket, Clock::system());
    lap("10,000 string keys", |number| limiter.check(&keys[scatter(number, 10_000) as usize]));
    let limiter = Keyed::with_clock(bucket, Clock::system());
    lap("a new key each time", |number| limiter.check(&number));
}
