//! Compares `ratelimit` with governor, on the real clock.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use benches::input::{self, Key, format_size};
use benches::lower_bound::KnownKeys;
use benches::{Goal, LOWER_BOUND, OURS, Suite};
use checked_sync::RandomState;
use governor::RateLimiter;
use governor::middleware::StateInformationMiddleware;
use ratelimit::{
    Algorithm, AnyAlgorithm, Builder, Clock, FixedWindow, Keyed, Kind, LeakyBucket, Limiter, Quota,
    SlidingCounter, SlidingLog, SmoothBurst, Stacked, TokenBucket, WarmUp,
};

// The names of the cases, each of which is a row of the report.
const KEYED: &str = "keyed token bucket";
const THREADS: &str = "keyed token bucket, threads";
const WHOLE_DECISION: &str = "keyed, reading every figure";
const UNKEYED: &str = "unkeyed token bucket";

// The names of the other contenders.
const GOVERNOR: &str = "governor";
const GOVERNOR_OUR_HASHER: &str = "governor, our hasher";

/// The numbers of distinct keys.
const SIZES: [usize; 3] = [1, 10_000, 1_000_000];

/// A limit that refills slowly, so its burst decides whether nearly all calls are allowed or refused.
#[derive(Clone, Copy)]
struct Load {
    name: &'static str,
    burst: u32,
}

const ALLOWED: Load = Load { name: "allowed", burst: u32::MAX };
const REFUSED: Load = Load { name: "refused", burst: 1 };
const LOADS: [Load; 2] = [ALLOWED, REFUSED];

impl Load {
    fn ours(self) -> TokenBucket {
        TokenBucket::new(
            quota("1/min").with_burst(self.burst.into()).expect("a burst is above zero"),
        )
    }

    /// Our keyed limiter with no cap on the number of keys, since governor has none.
    fn uncapped_limiter<K: Key>(self) -> Keyed<K> {
        Builder::new(self.ours()).max_keys(usize::MAX).keyed()
    }

    /// The limit for governor. With the large burst it refills every second, because its arithmetic
    /// would overflow at one token per minute.
    fn theirs(self) -> governor::Quota {
        let burst = NonZeroU32::new(self.burst).expect("a burst is above zero");
        let period = Duration::from_secs(if self.burst == 1 { 60 } else { 1 });
        governor::Quota::with_period(period).expect("a period is above zero").allow_burst(burst)
    }
}

fn quota(text: &str) -> Quota {
    text.parse().expect("the quota is well formed")
}

fn keys<K: Key>(distinct: usize) -> Vec<K> {
    input::uniform(input::varied(distinct), (distinct * 4).max(1 << 16))
}

fn keyed_on_one_thread<K: Key + std::fmt::Debug>(suite: &mut Suite) {
    for (size, load) in SIZES.into_iter().flat_map(|size| LOADS.map(|load| (size, load))) {
        let name = format!("{} {} keys, {}", K::NAME, format_size(size), load.name);
        if !suite.is_selected(KEYED, &name) {
            continue;
        }
        let keys = keys::<K>(size);
        let lower_bound = KnownKeys::new(&keys);
        suite.time([KEYED, &name, LOWER_BOUND], &keys, |key| lower_bound.touch(key));
        let ours = load.uncapped_limiter();
        suite.time([KEYED, &name, OURS], &keys, |key| ours.check(key).allowed);
        let peer = RateLimiter::keyed(load.theirs());
        suite.time([KEYED, &name, GOVERNOR], &keys, |key| peer.check_key(key).is_ok());
        let peer = RateLimiter::dashmap_with_hasher(load.theirs(), RandomState::default());
        suite.time([KEYED, &name, GOVERNOR_OUR_HASHER], &keys, |key| peer.check_key(key).is_ok());
    }
}

fn many_threads(suite: &mut Suite) {
    for (size, load) in SIZES.into_iter().flat_map(|size| LOADS.map(|load| (size, load))) {
        let keys = keys::<u64>(size);
        for threads in [2, 16] {
            let name = format!("{} keys, {}, {threads} threads", format_size(size), load.name);
            let lower_bound = KnownKeys::new(&keys);
            suite.time_threads([THREADS, &name, LOWER_BOUND], threads, &keys, |key| {
                lower_bound.touch(key)
            });
            let ours = load.uncapped_limiter();
            suite.time_threads([THREADS, &name, OURS], threads, &keys, |key| {
                ours.check(key).allowed
            });
            let peer = RateLimiter::dashmap_with_hasher(load.theirs(), RandomState::default());
            suite.time_threads([THREADS, &name, GOVERNOR_OUR_HASHER], threads, &keys, |key| {
                peer.check_key(key).is_ok()
            });
        }
    }
}

/// Times a keyed check whose caller reads the whole decision and not only whether it is allowed,
/// and then a limiter without keys.
fn whole_decision_and_unkeyed(suite: &mut Suite) {
    let keys = keys::<u64>(10_000);
    for load in LOADS {
        let ours = Keyed::new(load.ours());
        suite.time([WHOLE_DECISION, load.name, OURS], &keys, |key| ours.check(key));
        let peer = RateLimiter::dashmap_with_hasher(load.theirs(), RandomState::default());
        let peer = peer.with_middleware::<StateInformationMiddleware>();
        suite.time([WHOLE_DECISION, load.name, GOVERNOR_OUR_HASHER], &keys, |key| {
            let decision = peer.check_key(key).map(|state| state.remaining_burst_capacity());
            decision.map_err(|refusal| refusal.earliest_possible())
        });

        let clock = Clock::system();
        let state = AtomicU64::new(0);
        suite.time([UNKEYED, load.name, LOWER_BOUND], &keys, |_| {
            state.fetch_add(clock.now().nanos(), Relaxed)
        });
        let ours = Limiter::new(load.ours());
        suite.time([UNKEYED, load.name, OURS], &keys, |_| ours.check().allowed);
        let peer = RateLimiter::direct(load.theirs());
        suite.time([UNKEYED, load.name, GOVERNOR], &keys, |_| peer.check().is_ok());
    }
}

/// Times one of our algorithms. governor has only GCRA, so every one is compared with that.
fn algorithm(suite: &mut Suite, name: &str, algorithm: impl Algorithm + Clone) {
    let case = format!("keyed {name}");
    let workload = "10 K keys, 1000/s";
    let keys = keys::<u64>(10_000);
    let ours = Keyed::new(algorithm);
    suite.time([&case, workload, OURS], &keys, |key| ours.check(key).allowed);
    let rate = governor::Quota::per_second(NonZeroU32::new(1_000).expect("it is not zero"));
    let peer = RateLimiter::dashmap_with_hasher(rate, RandomState::default());
    suite.time([&case, workload, GOVERNOR_OUR_HASHER], &keys, |key| peer.check_key(key).is_ok());
    suite.compare(&case, &[GOVERNOR_OUR_HASHER], None);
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

/// Reports a limiter's heap bytes per key, and its allocations per call for keys that it already
/// has.
fn measure_memory<L>(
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
    let keys = format_size(size as usize);
    suite.add_figure(
        &format!("bytes per key, {keys} u64 keys"),
        contender,
        bytes as f64 / size as f64,
    );
    suite.add_figure(
        &format!("allocations for a known key, {keys}"),
        contender,
        allocations as f64 / size as f64,
    );
}

fn memory(suite: &mut Suite) {
    for size in [10_000, 100_000, 1_000_000] {
        let load = REFUSED;
        measure_memory(
            suite,
            OURS,
            size,
            || Keyed::new(load.ours()),
            |ours, key| _ = ours.check(&key),
        );
        measure_memory(
            suite,
            GOVERNOR,
            size,
            || RateLimiter::keyed(load.theirs()),
            |peer, key| _ = peer.check_key(&key),
        );
    }
}

/// Floods a limiter with ten million keys that are each used once, and reports the slowest call in
/// each range of keys. This shows pauses such as the resizing of a hash table.
///
/// The operating system also stalls calls at random. So the flood runs three times, and the
/// smallest of the three maximums is reported.
fn slowest_calls<L>(
    suite: &mut Suite,
    contender: &str,
    case: &str,
    new: impl Fn() -> L,
    check: impl Fn(&L, u64),
) {
    let key_ranges =
        [0..1_000_000, 1_000_000..4_000_000, 4_000_000..7_000_000, 7_000_000..10_000_000];
    let flood = |_| {
        let limiter = new();
        let timed = |key| {
            let start = Instant::now();
            check(&limiter, key);
            start.elapsed()
        };
        key_ranges.clone().map(|keys| keys.map(timed).max().unwrap_or_default())
    };
    let floods = [(); 3].map(flood);
    for (index, keys) in key_ranges.iter().enumerate() {
        let slowest = floods.iter().map(|flood| flood[index]).min().unwrap_or_default();
        let name = format!(
            "slowest call in us, one-off keys up to {}, {case}",
            format_size(keys.end as usize)
        );
        suite.add_figure(&name, contender, slowest.as_secs_f64() * 1e6);
    }
}

/// Runs the flood with a limit at which keys stay throttled, and one at which they soon refill and
/// can be removed.
fn floods(suite: &mut Suite) {
    for (case, text) in [("throttled", "1/min"), ("recovering", "100/s")] {
        let new =
            || Keyed::new(TokenBucket::new(quota(text).with_burst(1).expect("it is not zero")));
        slowest_calls(suite, OURS, case, new, |ours, key| _ = ours.check(&key));
    }
    let new = || RateLimiter::keyed(REFUSED.theirs());
    slowest_calls(suite, GOVERNOR, "throttled", new, |peer, key| _ = peer.check_key(&key));
}

fn main() {
    let mut suite = Suite::new("ratelimit");
    keyed_on_one_thread::<u64>(&mut suite);
    keyed_on_one_thread::<String>(&mut suite);
    many_threads(&mut suite);
    whole_decision_and_unkeyed(&mut suite);
    suite.compare(KEYED, &[GOVERNOR], Some(Goal { floor: 1.5, target: 2.0 }));
    suite.compare(KEYED, &[GOVERNOR_OUR_HASHER], Some(Goal { floor: 1.0, target: 2.0 }));
    suite.compare(THREADS, &[GOVERNOR_OUR_HASHER], None);
    suite.compare(WHOLE_DECISION, &[GOVERNOR_OUR_HASHER], None);
    suite.compare(UNKEYED, &[GOVERNOR], None);
    every_algorithm(&mut suite);
    if suite.is_selected("memory", "") {
        memory(&mut suite);
    }
    if suite.is_selected("flood", "") {
        floods(&mut suite);
    }
    suite.finish();
}
