//! Compares `lru` with schnellru, hashlink and the third-party crate that is also named `lru`,
//! which is imported here as `lru_peer`.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use benches::caches::{self, SIZES, Workload};
use benches::input::Key;
use benches::{Goal, OURS, Suite, contender};
use foldhash::fast::RandomState;
use schnellru::ByLength;

// The names of the cases, each of which is a row of the report.
const EVICTING: &str = "LruCache under eviction";
const HITTING: &str = "LruCache, all hits";
const ONE_LOOKUP: &str = "LruCache::get_or_insert_with";
const SHARED: &str = "SharedLruCache";

type LruMap<K, S> = schnellru::LruMap<K, u64, ByLength, S>;

fn lru_map<K: Key, S: std::hash::BuildHasher + Default>(capacity: usize) -> LruMap<K, S> {
    LruMap::with_hasher(ByLength::new(capacity as u32), S::default())
}

fn lru_peer<K: Key>(capacity: usize) -> lru_peer::LruCache<K, u64> {
    lru_peer::LruCache::new(NonZeroUsize::new(capacity).expect("no workload has capacity 0"))
}

// hashlink and lru use our hasher by default.
contender!(Ours, OURS, lru::LruCache<K, u64>, lru::LruCache::new, put);
contender!(Schnellru, "schnellru", LruMap<K, RandomState>, lru_map, insert);
contender!(SchnellruDefault, "schnellru, own hasher", LruMap<K, schnellru::RandomState>, lru_map, insert);
contender!(Hashlink, "hashlink", hashlink::LruCache<K, u64>, hashlink::LruCache::new, insert);
contender!(Lru, "lru", lru_peer::LruCache<K, u64>, lru_peer, put);

fn time_all<K: Key>(suite: &mut Suite, case: &str, workload: &Workload<K>) {
    workload.time::<Ours<K>>(suite, case);
    workload.time::<Schnellru<K>>(suite, case);
    workload.time::<SchnellruDefault<K>>(suite, case);
    workload.time::<Hashlink<K>>(suite, case);
    workload.time::<Lru<K>>(suite, case);
}

fn get_else_put<K: Key>(suite: &mut Suite) {
    for capacity in SIZES {
        for workload in Workload::<K>::evicting(capacity) {
            time_all(suite, EVICTING, &workload);
        }
        for workload in Workload::<K>::hitting(capacity) {
            workload.time_hits::<Ours<K>>(suite, HITTING);
            workload.time_hits::<Schnellru<K>>(suite, HITTING);
            workload.time_hits::<Hashlink<K>>(suite, HITTING);
            workload.time_hits::<Lru<K>>(suite, HITTING);
        }
    }
}

/// Times `get_or_insert_with`, which does a get and a put with a single hash lookup.
fn one_lookup(suite: &mut Suite) {
    for capacity in SIZES {
        let [workload, ..] = Workload::<u64>::evicting(capacity);
        let id = |contender| [ONE_LOOKUP, workload.name.as_str(), contender];
        let mut ours = lru::LruCache::new(capacity);
        suite.time(id(OURS), &workload.keys, |&key| *ours.get_or_insert_with(key, || 1_u64));
        let mut peer = lru_map::<u64, RandomState>(capacity);
        suite.time(id("schnellru"), &workload.keys, |&key| peer.get_or_insert(key, || 1).copied());
    }
}

fn memory<K: Key>(suite: &mut Suite) {
    for capacity in SIZES {
        let [workload, ..] = Workload::<K>::evicting(capacity);
        workload.measure_memory::<Ours<K>>(suite);
        workload.measure_memory::<Schnellru<K>>(suite);
        workload.measure_memory::<Hashlink<K>>(suite);
        workload.measure_memory::<Lru<K>>(suite);
    }
}

/// Times the thread-safe cache against schnellru behind a mutex.
fn shared(suite: &mut Suite) {
    let [.., workload] = Workload::<u64>::evicting(100_000);
    for threads in [1, 2, 16] {
        let name = format!("{}, {threads} threads", workload.name);
        let ours = lru::SharedLruCache::new(workload.capacity);
        suite.time_threads([SHARED, &name, OURS], threads, &workload.keys, |key| {
            ours.get(key).is_some() || ours.put(*key, 1_u64) == lru::Put::Inserted
        });
        let peer = Mutex::new(lru_map::<u64, RandomState>(workload.capacity));
        suite.time_threads([SHARED, &name, "Mutex<schnellru>"], threads, &workload.keys, |key| {
            let hit = peer.lock().unwrap().get(key).is_some();
            hit || peer.lock().unwrap().insert(*key, 1)
        });
    }
}

fn main() {
    let mut suite = Suite::new("lru");
    get_else_put::<u64>(&mut suite);
    get_else_put::<String>(&mut suite);
    for trace in caches::traces() {
        time_all(&mut suite, EVICTING, &trace);
    }
    one_lookup(&mut suite);
    memory::<u64>(&mut suite);
    memory::<String>(&mut suite);
    shared(&mut suite);

    let all = ["schnellru", "hashlink", "lru"];
    suite.compare(EVICTING, &["schnellru"], Some(Goal { floor: 1.2, target: 2.0 }));
    for peer in ["schnellru, own hasher", "hashlink", "lru"] {
        suite.compare(EVICTING, &[peer], None);
    }
    suite.compare(HITTING, &all, Some(Goal { floor: 0.9, target: 1.2 }));
    suite.compare(ONE_LOOKUP, &["schnellru"], None);
    suite.compare(SHARED, &["Mutex<schnellru>"], None);
    suite.finish();
}
