//! The limiter, against real servers.

mod differential;
mod limits;
mod outages;

use std::time::Duration;

use ratelimit::{ManualClock, Time};
use ratelimit_redis::{Kind, Limit, Link, Outcome, RedisLimiter, Settings};
use tokio::runtime::Runtime;

const KINDS: [Kind; 5] = [
    Kind::FixedWindow,
    Kind::SlidingCounter,
    Kind::SlidingLog,
    Kind::TokenBucket,
    Kind::LeakyBucket,
];

/// A midnight in 2027.
const MIDNIGHT: Time = Time::from_secs(20_820 * 86_400);

fn limit(name: &str, kind: Kind, quota: &str) -> Limit {
    Limit::new(name, kind, quota.parse().unwrap()).unwrap()
}

/// A limiter to call from threads.
struct Gateway {
    limiter: RedisLimiter,
    runtime: Runtime,
}

impl Gateway {
    fn with(settings: Settings, clock: Option<&ManualClock>) -> Self {
        let runtime = Runtime::new().unwrap();
        let link = runtime.block_on(async { Link::with_settings(settings).unwrap() });
        let limiter = match clock {
            Some(clock) => RedisLimiter::with_clock(link, clock),
            None => RedisLimiter::new(link),
        };
        Self { limiter, runtime }
    }

    /// One that a busy machine cannot make time out.
    fn patient(url: String, clock: Option<&ManualClock>) -> Self {
        Self::with(Settings { deadline: Duration::from_secs(20), ..Settings::new(url) }, clock)
    }

    fn frozen(url: String) -> (Self, ManualClock) {
        let clock = ManualClock::new();
        clock.set(MIDNIGHT);
        (Self::patient(url, Some(&clock)), clock)
    }

    fn check(&self, limit: &Limit, client: &str, cost: u64) -> Outcome {
        self.runtime.block_on(self.limiter.check_cost(limit, client, cost))
    }

    fn allows_all(&self, limits: &[(&Limit, &[u8])]) -> bool {
        self.runtime.block_on(self.limiter.check_all(limits, 1)).iter().all(Outcome::allowed)
    }

    fn remaining(&self, limit: &Limit, client: &str) -> u64 {
        self.check(limit, client, 0).decision().unwrap().remaining
    }
}

/// `Y` for each of `calls` that is allowed, and `n` for each that is not.
fn pattern(calls: usize, mut allows: impl FnMut() -> bool) -> String {
    (0..calls).map(|_| if allows() { 'Y' } else { 'n' }).collect()
}
