//! `ratelimit` beside governor, on the real clock.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use benches::input::{self, Key, short};
use benches::least::KnownKeys;
use benches::{Goal, LEAST, OURS, Suite};
use foldhash::fast::RandomState;
use governor::RateLimiter;
use governor::middleware::StateInformationMiddleware;
use ratelimit::{
    Algorithm, AnyAlgorithm, Builder, Clock, FixedWindow, Keyed, Kind, LeakyBucket, Limiter, Quota,
    SlidingCounter, SlidingLog, SmoothBurst, Stacked, TokenBucket, WarmUp,
};

const KEYED: &str = "keyed token bucket";
const THREADS: &str = "keyed token bucket, threads";
const FIGURES: &str = "keyed, reading every figure";
const UNKEYED: &str = "unkeyed token bucket";
const DEFAULT: &str = "governor";
const TUNED: &str = "governor, our hasher";
const SIZES: [usize; 3] = [1, 10_000, 1_000_000];

/// A slow refill, and a burst that lets every call through or hardly any.
#[derive(Clone, Copy)]
struct Load(&'static str, u32);

const LOADS: [Load; 2] = [Load("allowed", u32::MAX), Load("refused", 1)];

impl Load {
    fn ours(self) -> TokenBucket {
        TokenBucket::new(quota("1/min").with_burst(self.1.into()).expect("a burst is above zero"))
    }

    /// With no cap on keys, as governor has none.
    fn roomy<K: Key>(self) -> Keyed<K> {
        Builder::new(self.ours()).max_keys(usize::MAX).keyed()
    }

    /// governor's arithmetic would overflow at a slower rate with this burst.
    fn theirs(self) -> governor::Quota {
        let burst = NonZeroU32::new(self.1).expect("a burst is above zero");
        let period = Duration::from_secs(if self.1 == 1 { 60 } else { 1 });
        governor::Quota::with_period(period).expect("a period is above zero").allow_burst(burst)
    }
}

fn quota(text: &str) -> Quota {
    text.parse().expect("the quota is well formed")
}

fn keys<K: Key>(distinct: usize) -> Vec<K> {
    input::uniform(input::near(distinct), (distinct * 4).max(1 << 16))
}

fn one_thread<K: Key + std::fmt::Debug>(suite: &mut Suite) {
    for (size, load) in SIZES.into_iter().flat_map(|size| LOADS.map(|load| (size, load))) {
        let name = format!("{} {} keys, {}", K::NAME, short(size), load.0);
        if !suite.wants(KEYED, &name) {
            continue;
        }
        let keys = keys::<K>(size);
        let least = KnownKeys::new(&keys);
        suite.time([KEYED, &name, LEAST], &keys, |key| least.touch(key));
        let ours = load.roomy();
        suite.time([KEYED, &name, OURS], &keys, |key| ours.check(key).allowed);
        let peer = RateLimiter::keyed(load.theirs());
        suite.time([KEYED, &name, DEFAULT], &keys, |key| peer.check_key(key).is_ok());
        let peer = RateLimiter::dashmap_with_hasher(load.theirs(), RandomState::default());
        suite.time([KEYED, &name, TUNED], &keys, |key| peer.check_key(key).is_ok());
    }
}

fn many_threads(suite: &mut Suite) {
    for (size, load) in SIZES.into_iter().flat_map(|size| LOADS.map(|load| (size, load))) {
        let keys = keys::<u64>(size);
        for threads in [2, 16] {
            let name = format!("{} keys, {}, {threads} threads", short(size), load.0);
            let least = KnownKeys::new(&keys);
            suite.time_threads([THREADS, &name, LEAST], threads, &keys, |key| least.touch(key));
            let ours = load.roomy();
            suite.time_threads([THREADS, &name, OURS], threads, &keys, |key| {
                ours.check(key).allowed
            });
            let peer = RateLimiter::dashmap_with_hasher(load.theirs(), RandomState::default());
            suite.time_threads([THREADS, &name, TUNED], threads, &keys, |key| {
                peer.check_key(key).is_ok()
            });
        }
    }
}

fn figures_and_unkeyed(suite: &mut Suite) {
    let keys = keys::<u64>(10_000);
    for load in LOADS {
        let ours = Keyed::new(load.ours());
        suite.time([FIGURES, load.0, OURS], &keys, |key| ours.check(key));
        let peer = RateLimiter::dashmap_with_hasher(load.theirs(), RandomState::default());
        let peer = peer.with_middleware::<StateInformationMiddleware>();
        suite.time([FIGURES, load.0, TUNED], &keys, |key| {
            let decision = peer.check_key(key).map(|state| state.remaining_burst_capacity());
            decision.map_err(|refusal| refusal.earliest_possible())
        });

        let (clock, state) = (Clock::system(), AtomicU64::new(0));
        suite.time([UNKEYED, load.0, LEAST], &keys, |_| {
            state.fetch_add(clock.now().nanos(), Relaxed)
        });
        let ours = Limiter::new(load.ours());
        suite.time([UNKEYED, load.0, OURS], &keys, |_| ours.check().allowed);
        let peer = RateLimiter::direct(load.theirs());
        suite.time([UNKEYED, load.0, DEFAULT], &keys, |_| peer.check().is_ok());
    }
}

/// governor has only the one algorithm, so each of ours is set against that.
fn algorithm(suite: &mut Suite, name: &str, algorithm: impl Algorithm + Clone) {
    let (case, workload, keys) =
        (format!("keyed {name}"), "10 K keys, 1000/s", keys::<u64>(10_000));
    let ours = Keyed::new(algorithm);
    suite.time([&case, workload, OURS], &keys, |key| ours.check(key).allowed);
    let rate = governor::Quota::per_second(NonZeroU32::new(1_000).expect("it is not zero"));
    let peer = RateLimiter::dashmap_with_hasher(rate, RandomState::default());
    suite.time([&case, workload, TUNED], &keys, |key| peer.check_key(key).is_ok());
    suite.compare(&case, &[TUNED], None);
}

fn every_algorithm(suite: &mut Suite) {
    let rate = quota("1000/s");
    algorithm(suite, "TokenBucket", TokenBucket::new(rate));
    algorithm(suite, "FixedWindow", FixedWindow::new(rate));
    algorithm(suite, "SlidingCounter", SlidingCounter::new(rate));
    algorithm(suite, "SlidingLog", SlidingLog::new(rate));
    algorithm(suite, "LeakyBucket", LeakyBucket::new(rate));
    algorithm(suite, "SmoothBurst", SmoothBurst::new(rate));
    algorithm(suite, "WarmUp", WarmUp::new(rate, rate.period()).expect("a second is in range"));
    algorithm(suite, "Stacked", Stacked(TokenBucket::new(rate), FixedWindow::new(quota("5000/d"))));
    algorithm(
        suite,
        "AnyAlgorithm",
        AnyAlgorithm::new(Kind::TokenBucket, rate).expect("it is valid"),
    );
}

fn weigh<L>(
    suite: &mut Suite,
    contender: &str,
    size: u64,
    new: impl Fn() -> L,
    check: impl Fn(&L, u64),
) {
    let mut limiter = None;
    let fill = |limiter: &L| (0..size).for_each(|key| check(limiter, key));
    let bytes = allocation_counter::measure(|| fill(limiter.insert(new()))).bytes_current;
    let allocations = allocation_counter::measure(|| limiter.iter().for_each(fill)).count_total;
    let keys = short(size as usize);
    suite.figure(&format!("bytes a key, {keys} u64 keys"), contender, bytes as f64 / size as f64);
    suite.figure(
        &format!("allocations for a known key, {keys}"),
        contender,
        allocations as f64 / size as f64,
    );
}

fn memory(suite: &mut Suite) {
    for size in [10_000, 100_000, 1_000_000] {
        let load = LOADS[1];
        weigh(suite, OURS, size, || Keyed::new(load.ours()), |ours, key| _ = ours.check(&key));
        weigh(
            suite,
            DEFAULT,
            size,
            || RateLimiter::keyed(load.theirs()),
            |peer, key| _ = peer.check_key(&key),
        );
    }
}

/// The slowest call in each stretch of a flood. The system also stalls calls at random, so the
/// flood is run three times, and the least of the three is taken as the limiter's own doing.
fn slowest_calls<L>(
    suite: &mut Suite,
    contender: &str,
    case: &str,
    new: impl Fn() -> L,
    check: impl Fn(&L, u64),
) {
    let stretches =
        [0..1_000_000, 1_000_000..4_000_000, 4_000_000..7_000_000, 7_000_000..10_000_000];
    let flood = |_| {
        let limiter = new();
        let timed = |key| {
            let start = Instant::now();
            check(&limiter, key);
            start.elapsed()
        };
        stretches.clone().map(|keys| keys.map(timed).max().unwrap_or_default())
    };
    let floods = [(); 3].map(flood);
    for (index, keys) in stretches.iter().enumerate() {
        let slowest = floods.iter().map(|flood| flood[index]).min().unwrap_or_default();
        let name =
            format!("slowest call in us, one-off keys up to {}, {case}", short(keys.end as usize));
        suite.figure(&name, contender, slowest.as_secs_f64() * 1e6);
    }
}

fn floods(suite: &mut Suite) {
    for (case, text) in [("throttled", "1/min"), ("recovering", "100/s")] {
        let new =
            || Keyed::new(TokenBucket::new(quota(text).with_burst(1).expect("it is not zero")));
        slowest_calls(suite, OURS, case, new, |ours, key| _ = ours.check(&key));
    }
    let new = || RateLimiter::keyed(LOADS[1].theirs());
    slowest_calls(suite, DEFAULT, "throttled", new, |peer, key| _ = peer.check_key(&key));
}

fn main() {
    let mut suite = Suite::new("ratelimit");
    one_thread::<u64>(&mut suite);
    one_thread::<String>(&mut suite);
    many_threads(&mut suite);
    figures_and_unkeyed(&mut suite);
    suite.compare(KEYED, &[DEFAULT], Some(Goal { floor: 1.5, target: 2.0 }));
    suite.compare(KEYED, &[TUNED], Some(Goal { floor: 1.0, target: 2.0 }));
    suite.compare(THREADS, &[TUNED], None);
    suite.compare(FIGURES, &[TUNED], None);
    suite.compare(UNKEYED, &[DEFAULT], None);
    every_algorithm(&mut suite);
    if suite.wants("memory", "") {
        memory(&mut suite);
    }
    if suite.wants("flood", "") {
        floods(&mut suite);
    }
    suite.finish();
}
