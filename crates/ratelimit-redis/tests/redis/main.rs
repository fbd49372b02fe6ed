//! Tests of the limiter against real Redis servers and clusters.

mod differential;
mod limits;
mod outages;

use std::time::Duration;

use ratelimit::{ManualClock, Time};
use ratelimit_redis::{Kind, Limit, Link, Outcome, RedisLimiter, Settings};
use tokio::runtime::{Builder, Runtime};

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

/// So long that a busy machine does not make a call time out.
const LONG_DEADLINE: Duration = Duration::from_secs(20);

/// A limiter with its own runtime, so that tests can call it synchronously from any thread.
struct Gateway {
    limiter: RedisLimiter,
    runtime: Runtime,
}

fn link(runtime: &Runtime, url: String, deadline: Duration) -> Link {
    let _inside = runtime.enter();
    Link::with_settings(Settings { deadline, ..Settings::new(url) }).unwrap()
}

impl Gateway {
    /// A gateway that uses the server's clock.
    fn new(url: String, deadline: Duration) -> Self {
        let runtime = Runtime::new().unwrap();
        Self { limiter: RedisLimiter::new(link(&runtime, url, deadline)), runtime }
    }

    /// A gateway whose clock stands at [`MIDNIGHT`] until the test moves it.
    fn with_manual_clock(url: String) -> (Self, ManualClock) {
        let clock = ManualClock::new();
        clock.set(MIDNIGHT);
        // Without worker threads, each of the tests' many sequential calls is quicker.
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let limiter = RedisLimiter::with_clock(link(&runtime, url, LONG_DEADLINE), &clock);
        (Self { limiter, runtime }, clock)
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

/// Calls `allows` this many times, and returns a `Y` for each true and an `n` for each false.
fn pattern(calls: usize, mut allows: impl FnMut() -> bool) -> String {
    (0..calls).map(|_| if allows() { 'Y' } else { 'n' }).collect()
}
