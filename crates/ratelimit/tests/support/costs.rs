//! What the work of a call, and the size of a key's state, must not depend on.

use std::time::Duration;

use ratelimit::{Algorithm, Quota, Time};
use spec_kit::{Bound, Cost, Round, memory_stays_level};

/// A key that adds nothing to the trace.
struct Key<A: Algorithm> {
    algorithm: A,
    state: A::State,
}

impl<A: Algorithm> Key<A> {
    fn new(algorithm: A) -> Self {
        Self { state: algorithm.start(Time::ZERO), algorithm }
    }

    /// A key under a limit of `count` in `count` seconds, which has had a request in each of them.
    fn full(make: fn(Quota) -> A, count: usize) -> Self {
        let mut key =
            Self::new(make(Quota::new(count as u64, Duration::from_secs(count as u64)).unwrap()));
        (0..count).for_each(|second| _ = key.check(second, 1));
        key
    }

    fn check(&mut self, second: usize, cost: usize) -> bool {
        self.algorithm.check(&mut self.state, Time::from_secs(second as u64), cost as u64).allowed
    }
}

/// A call's work does not grow with the limit, with the request's cost, or with a silence.
pub fn no_call_loops<A: Algorithm>(make: fn(Quota) -> A) {
    let name = std::any::type_name::<A>().rsplit("::").next().unwrap();
    let per_limit = |traffic: &str, play: fn(&mut Key<A>, &mut Round)| {
        let cost = Cost::new(Bound::Logarithmic, "requests in the limit");
        cost.check(&format!("{name}: {traffic}"), |count| Key::full(make, count), play);
    };
    per_limit("twice as many requests as fit", |key, round| {
        let second = round.size + round.number;
        round.measure("a request", || key.check(second, 1));
        round.measure("a second request", || key.check(second, 1));
        round.measure("a request of cost 0", || key.check(second, 0));
        round.measure("a request that can never fit", || key.check(second, usize::MAX));
    });
    per_limit("after a full window, two requests in each window", |key, round| {
        let second = 2 * round.size + round.number * round.size / 2;
        round.measure("a request", || key.check(second, 1));
    });
    per_limit("the whole limit in one request, and then one more", |key, round| {
        let limit = round.size;
        let second = (round.number + 1) * 3 * limit;
        round.measure("a costly request", || key.check(second, limit));
        round.measure("a costly refusal", || key.check(second, limit));
    });
    let per_request = Cost::new(Bound::Logarithmic, "requests in a window");
    let after_silence = |count: usize| {
        let mut key = Key::full(make, count);
        key.check(3 * count, 1);
        key
    };
    let traffic =
        format!("{name}: after a full window, a silence and one request, calls that only decide");
    per_request.check(&traffic, after_silence, |key, round| {
        let now = Time::from_secs(3 * round.size as u64);
        round.measure("decide", || key.algorithm.decide(&key.state, now, 1));
    });
    let traffic = format!("{name}: two requests in each second, far below the limit");
    let roomy = |size: usize| {
        Key::new(make(Quota::new(1 << 40, Duration::from_secs(size as u64 / 2)).unwrap()))
    };
    per_request.check(&traffic, roomy, |key, round| {
        let second = round.number;
        round.measure("a request", || key.check(second, 1));
        round.measure("a second request", || key.check(second, 1));
    });
    let per_silence = Cost::new(Bound::Logarithmic, "periods of silence");
    let traffic = format!("{name}: a request after each silence");
    per_silence.check(
        &traffic,
        |_| Key::full(make, 4),
        |key, round| {
            let second = (round.number + 1) * round.size * 4;
            round.measure("a request", || key.check(second, 1));
        },
    );
}

/// Requests that use no quota take no memory either.
pub fn free_requests_take_no_memory<A: Algorithm>(make: fn(Quota) -> A) {
    let key = Key::new(make("2/year".parse().unwrap()));
    memory_stays_level(
        "under 2/year, a refusal and a request of cost 0 in each second",
        key,
        |key, second| {
            key.check(second, 1);
            key.check(second, 0);
        },
    );
}
