//! `cache` beside quick_cache and moka.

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

/// How ours is set up. moka gets the same expiry, and quick_cache has none.
#[derive(Clone, Copy, PartialEq)]
enum Setup {
    Plain,
    TimeToLive(Duration),
    TimeToIdle,
    Weighed,
    Policy(Policy),
}

fn ours<K: Key>(capacity: usize, setup: Setup) -> Cache<K, u64> {
    let builder: Builder<K, u64> = Cache::builder().capacity(capacity as u64);
    let builder = match setup {
        Setup::Plain => builder,
        Setup::TimeToLive(lifetime) => builder.time_to_live(lifetime),
        Setup::TimeToIdle => builder.time_to_idle(HOUR),
        Setup::Weighed => builder.capacity(capacity as u64 * 2).weigher(|_, _| 2),
        Setup::Policy(policy) => builder.policy(policy),
    };
    builder.build().unwrap()
}

/// Its default hasher is ours.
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

/// Each call is a get and, on a miss, a put. With `room` of 2, all the keys fit in any shards.
fn race<K: Key>(
    suite: &mut Suite,
    case: &str,
    workload: &Workload<K>,
    setup: Setup,
    room: usize,
    threads: usize,
) {
    let name = format!("{}, {threads} threads", workload.name);
    if !suite.wants(case, &name) {
        return;
    }
    let (capacity, keys) = (workload.capacity * room, &workload.keys);
    let (cache, peer) = (ours(capacity, setup), quick(capacity));
    suite.race_threads(
        [case, &name, QUICK],
        threads,
        keys,
        move |key| cache.get(key).is_some() || cache.put(key.clone(), 1),
        move |key| peer.get(key).ok_or_else(|| peer.insert(key.clone(), 1)),
    );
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

fn main_rows<K: Key>(suite: &mut Suite) {
    let (evicting, hitting) = (Workload::<K>::evicting(100_000), Workload::<K>::hitting(100_000));
    for (expiry, setup) in [("", Setup::Plain), (", expiry on", Setup::TimeToLive(HOUR))] {
        for threads in THREADS {
            evicting.iter().for_each(|it| {
                race(suite, &format!("Cache under eviction{expiry}"), it, setup, 1, threads)
            });
            hitting.iter().for_each(|it| {
                race(suite, &format!("Cache, all hits{expiry}"), it, setup, 2, threads)
            });
        }
    }
}

const OTHERS: [(&str, Setup); 5] = [
    ("expiring after 5 ms", Setup::TimeToLive(Duration::from_millis(5))),
    ("time to idle", Setup::TimeToIdle),
    ("by weight", Setup::Weighed),
    ("policy lru", Setup::Policy(Policy::Lru)),
    ("policy lfu", Setup::Policy(Policy::Lfu)),
];

fn other_rows(suite: &mut Suite) {
    let [.., zipf] = Workload::<u64>::evicting(100_000);
    for threads in THREADS {
        OTHERS.into_iter().for_each(|(case, setup)| race(suite, case, &zipf, setup, 1, threads));
        let name = format!("{}, {threads} threads", zipf.name);
        let (ours, peer) = (ours(zipf.capacity, Setup::Plain), quick(zipf.capacity));
        let load = || Ok::<_, Infallible>(1);
        suite.race_threads(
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
            race(suite, "1 K and 1 M entries", &zipf, Setup::Plain, 1, threads)
        });
    }
    benches::caches::traces()
        .iter()
        .for_each(|trace| race(suite, "the public traces", trace, Setup::Plain, 1, 1));
}

fn memory(suite: &mut Suite, capacity: usize) {
    let [workload, ..] = Workload::<u64>::evicting(capacity);
    let capacity = workload.capacity;
    if !suite.wants("memory", &workload.name) {
        return;
    }
    let mut weigh = |name: &str, make: &dyn Fn() -> Box<dyn Fn(u64)>| {
        let mut call = None;
        let replay = |call: &dyn Fn(u64)| workload.keys.iter().copied().for_each(call);
        let bytes = allocation_counter::measure(|| replay(call.insert(make()))).bytes_current;
        let allocations =
            allocation_counter::measure(|| replay(call.as_ref().unwrap())).count_total;
        suite.figure(
            &format!("bytes an entry, {}", workload.name),
            name,
            bytes as f64 / capacity as f64,
        );
        suite.figure(
            &format!("allocations a call, {}", workload.name),
            name,
            allocations as f64 / workload.keys.len() as f64,
        );
    };
    for (name, setup) in [(OURS, Setup::Plain), ("with expiry", Setup::TimeToLive(HOUR))] {
        weigh(name, &|| {
            let cache = ours(capacity, setup);
            Box::new(move |key| _ = cache.get(&key).is_some() || cache.put(key, 1))
        });
    }
    weigh(QUICK, &|| {
        let cache = quick(capacity);
        Box::new(move |key| _ = cache.get(&key).ok_or_else(|| cache.insert(key, 1)))
    });
    weigh(MOKA, &|| {
        let cache = moka(capacity, Setup::Plain);
        Box::new(move |key| _ = cache.get(&key).ok_or_else(|| cache.insert(key, 1)))
    });
}

/// The peers' hits are those recorded with the traces.
fn hit_ratios(suite: &mut Suite) {
    if !test_data::AVAILABLE || !suite.wants("hit ratio", "") {
        return;
    }
    let rows = test_data::table("traces/expected.tsv");
    let hits = |row: &test_data::Row| {
        let (cache, keys) = (
            ours(row.get("capacity"), Setup::Plain),
            test_data::trace(&row.get::<String>("trace")),
        );
        keys.into_iter().for_each(|key| _ = cache.get(&key).is_some() || cache.put(key, 1));
        cache.statistics().hits as f64
    };
    let mut mean = |name, hits: &dyn Fn(&test_data::Row) -> f64| {
        let sum: f64 = rows.iter().map(|row| hits(row) / row.get::<f64>("requests")).sum();
        suite.figure(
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
    let mut suite = Suite::new("cache").patient(1);
    main_rows::<u64>(&mut suite);
    main_rows::<String>(&mut suite);
    other_rows(&mut suite);
    [1_000, 100_000, 1_000_000].into_iter().for_each(|capacity| memory(&mut suite, capacity));
    hit_ratios(&mut suite);

    for expiry in ["", ", expiry on"] {
        let (evicting, hitting) =
            (format!("Cache under eviction{expiry}"), format!("Cache, all hits{expiry}"));
        suite.compare(&evicting, &[QUICK], Some(Goal { floor: 1.2, target: 2.0 }));
        suite.compare(&hitting, &[QUICK], Some(Goal { floor: 0.9, target: 2.0 }));
        suite.compare(&evicting, &[MOKA], Some(Goal { floor: 10.0, target: 10.0 }));
        suite.compare(&hitting, &[MOKA], None);
    }
    let others = OTHERS.map(|(case, _)| case).into_iter();
    for case in others.chain(["get_or_load", "1 K and 1 M entries", "the public traces"]) {
        suite.compare(case, &[QUICK], None);
    }
    suite.finish();
}
