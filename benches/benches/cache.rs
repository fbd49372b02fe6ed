//! Compares `cache` with quick_cache and moka.

use std::convert::Infallible;
use std::time::Duration;

use benches::caches::Workload;
use benches::input::Key;
use benches::{Goal, OURS, Suite};
use cache::{Builder, Cache, Policy};
use foldhash::fast::RandomState;

const QUICK: &str = "quick_cache";
const MOKA: &str = "moka";
const HOUR: Duration = Duration::from_secs(3_600);
const THREADS: [usize; 3] = [1, 2, 16];

/// How our cache is configured. moka is given the same expiry, and quick_cache does not support
/// any.
#[derive(Clone, Copy, PartialEq)]
enum Setup {
    Plain,
    TimeToLive(Duration),
    TimeToIdle,
    Weighted,
    Policy(Policy),
}

fn ours<K: Key>(capacity: usize, setup: Setup) -> Cache<K, u64> {
    let builder: Builder<K, u64> = Cache::builder().capacity(capacity as u64);
    let builder = match setup {
        Setup::Plain => builder,
        Setup::TimeToLive(lifetime) => builder.time_to_live(lifetime),
        Setup::TimeToIdle => builder.time_to_idle(HOUR),
        Setup::Weighted => builder.capacity(capacity as u64 * 2).weigher(|_, _| 2),
        Setup::Policy(policy) => builder.policy(policy),
    };
    builder.build().unwrap()
}

/// quick_cache's default hasher is the one that we use, so none is passed.
fn quick<K: Key>(capacity: usize) -> quick_cache::sync::Cache<K, u64> {
    quick_cache::sync::Cache::new(capacity)
}

fn moka<K: Key>(capacity: usize, setup: Setup) -> moka::sync::Cache<K, u64, RandomState> {
    let builder = moka::sync::Cache::builder().max_capacity(capacity as u64);
    match setup {
        Setup::TimeToLive(lifetime) => builder.time_to_live(lifetime),
        Setup::TimeToIdle => builder.time_to_idle(HOUR),
        _ => builder,
    }
    .build_with_hasher(RandomState::default())
}

/// Times a get, followed on a miss by a put.
///
/// The caches get `capacity_factor` times the workload's capacity. A factor of 2 lets every key
/// fit, even if the keys are spread unevenly over the shards.
fn time_get_else_put<K: Key>(
    suite: &mut Suite,
    case: &str,
    workload: &Workload<K>,
    setup: Setup,
    capacity_factor: usize,
    threads: usize,
) {
    let name = format!("{}, {threads} threads", workload.name);
    if !suite.is_selected(case, &name) {
        return;
    }
    let capacity = workload.capacity * capacity_factor;
    let keys = &workload.keys;
    let cache = ours(capacity, setup);
    let peer = quick(capacity);
    suite.time_threads_paired(
        [case, &name, QUICK],
        threads,
        keys,
        move |key| cache.get(key).is_some() || cache.put(key.clone(), 1),
        move |key| peer.get(key).ok_or_else(|| peer.insert(key.clone(), 1)),
    );
    // moka is timed only in the main cases, and only with integer keys.
    if workload.name.starts_with("u64")
        && workload.name.ends_with("100 K")
        && case.starts_with("Cache")
    {
        let cache = moka(capacity, setup);
        suite.time_threads([case, &name, MOKA], threads, keys, |key| {
            cache.get(key).ok_or_else(|| cache.insert(key.clone(), 1))
        });
    }
}

/// Times the main cases: under eviction and with all hits, each with and without expiry.
fn main_rows<K: Key>(suite: &mut Suite) {
    let evicting = Workload::<K>::evicting(100_000);
    let hitting = Workload::<K>::hitting(100_000);
    for (expiry, setup) in [("", Setup::Plain), (", expiry on", Setup::TimeToLive(HOUR))] {
        for threads in THREADS {
            for workload in &evicting {
                let case = format!("Cache under eviction{expiry}");
                time_get_else_put(suite, &case, workload, setup, 1, threads);
            }
            for workload in &hitting {
                let case = format!("Cache, all hits{expiry}");
                time_get_else_put(suite, &case, workload, setup, 2, threads);
            }
        }
    }
}

/// The other configurations that are timed, each with the name of its case.
const OTHER_SETUPS: [(&str, Setup); 5] = [
    ("expiring after 5 ms", Setup::TimeToLive(Duration::from_millis(5))),
    ("time to idle", Setup::TimeToIdle),
    ("by weight", Setup::Weighted),
    ("policy lru", Setup::Policy(Policy::Lru)),
    ("policy lfu", Setup::Policy(Policy::Lfu)),
];

/// Times the other configurations, `get_or_load`, other capacities and the public traces.
fn other_rows(suite: &mut Suite) {
    let [.., zipf] = Workload::<u64>::evicting(100_000);
    for threads in THREADS {
        OTHER_SETUPS
            .into_iter()
            .for_each(|(case, setup)| time_get_else_put(suite, case, &zipf, setup, 1, threads));
        let name = format!("{}, {threads} threads", zipf.name);
        let ours = ours(zipf.capacity, Setup::Plain);
        let peer = quick(zipf.capacity);
        let load = || Ok::<_, Infallible>(1);
        suite.time_threads_paired(
            ["get_or_load", &name, QUICK],
            threads,
            &zipf.keys,
            |key| ours.get_or_load(*key, load),
            |key| peer.get_or_insert_with(key, load),
        );
    }
    for capacity in [1_000, 1_000_000] {
        let [.., zipf] = Workload::<u64>::evicting(capacity);
        THREADS.into_iter().for_each(|threads| {
            time_get_else_put(suite, "1 K and 1 M entries", &zipf, Setup::Plain, 1, threads)
        });
    }
    benches::caches::traces()
        .iter()
        .for_each(|trace| time_get_else_put(suite, "the public traces", trace, Setup::Plain, 1, 1));
}

/// Reports each cache's heap bytes per entry, and its allocations per call once it is full.
fn memory(suite: &mut Suite, capacity: usize) {
    let [workload, ..] = Workload::<u64>::evicting(capacity);
    let capacity = workload.capacity;
    if !suite.is_selected("memory", &workload.name) {
        return;
    }
    // `make` builds a cache, and returns a function that requests one key from it.
    let mut measure_memory = |name: &str, make: &dyn Fn() -> Box<dyn Fn(u64)>| {
        let mut call = None;
        let replay = |call: &dyn Fn(u64)| workload.keys.iter().copied().for_each(call);
        let bytes = allocation_counter::measure(|| replay(call.insert(make()))).bytes_current;
        let allocations =
            allocation_counter::measure(|| replay(call.as_ref().unwrap())).count_total;
        suite.add_figure(
            &format!("bytes per entry, {}", workload.name),
            name,
            bytes as f64 / capacity as f64,
        );
        suite.add_figure(
            &format!("allocations per call, {}", workload.name),
            name,
            allocations as f64 / workload.keys.len() as f64,
        );
    };
    for (name, setup) in [(OURS, Setup::Plain), ("with expiry", Setup::TimeToLive(HOUR))] {
        measure_memory(name, &|| {
            let cache = ours(capacity, setup);
            Box::new(move |key| _ = cache.get(&key).is_some() || cache.put(key, 1))
        });
    }
    measure_memory(QUICK, &|| {
        let cache = quick(capacity);
        Box::new(move |key| _ = cache.get(&key).ok_or_else(|| cache.insert(key, 1)))
    });
    measure_memory(MOKA, &|| {
        let cache = moka(capacity, Setup::Plain);
        Box::new(move |key| _ = cache.get(&key).ok_or_else(|| cache.insert(key, 1)))
    });
}

/// Reports the mean hit ratio over the public traces. Only ours is run: the others' hit counts are
/// recorded with the traces. `opt` is Belady's optimal policy.
fn hit_ratios(suite: &mut Suite) {
    if !test_data::AVAILABLE || !suite.is_selected("hit ratio", "") {
        return;
    }
    let rows = test_data::table("traces/expected.tsv");
    let hits = |row: &test_data::Row| {
        let cache = ours(row.get("capacity"), Setup::Plain);
        let keys = test_data::trace(&row.get::<String>("trace"));
        keys.into_iter().for_each(|key| _ = cache.get(&key).is_some() || cache.put(key, 1));
        cache.statistics().hits as f64
    };
    let mut mean = |name, hits: &dyn Fn(&test_data::Row) -> f64| {
        let sum: f64 = rows.iter().map(|row| hits(row) / row.get::<f64>("requests")).sum();
        suite.add_figure(
            "mean hit ratio in %, the public traces",
            name,
            100.0 * sum / rows.len() as f64,
        );
    };
    mean(OURS, &hits);
    for name in ["lru", MOKA, QUICK, "opt"] {
        mean(name, &|row| row.get(&format!("{name}_hits")));
    }
}

fn main() {
    let mut suite = Suite::new("cache").with_measurement_time(Duration::from_secs(1));
    main_rows::<u64>(&mut suite);
    main_rows::<String>(&mut suite);
    other_rows(&mut suite);
    [1_000, 100_000, 1_000_000].into_iter().for_each(|capacity| memory(&mut suite, capacity));
    hit_ratios(&mut suite);

    for expiry in ["", ", expiry on"] {
        let evicting = format!("Cache under eviction{expiry}");
        let hitting = format!("Cache, all hits{expiry}");
        suite.compare(&evicting, &[QUICK], Some(Goal { floor: 1.2, target: 2.0 }));
        suite.compare(&hitting, &[QUICK], Some(Goal { floor: 0.9, target: 2.0 }));
        suite.compare(&evicting, &[MOKA], Some(Goal { floor: 10.0, target: 10.0 }));
        suite.compare(&hitting, &[MOKA], None);
    }
    let other_cases = OTHER_SETUPS.map(|(case, _)| case).into_iter();
    for case in other_cases.chain(["get_or_load", "1 K and 1 M entries", "the public traces"]) {
        suite.compare(case, &[QUICK], None);
    }
    suite.finish();
}
