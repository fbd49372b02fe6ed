//! Compares `lfu` with `lfu_cache`. That crate cannot be given a hasher, so it uses its own.

use benches::caches::{self, SIZES, Workload};
use benches::input::Key;
use benches::{Goal, OURS, Suite, contender};
use lfu::{Lfu, LfuCache};

// The names of the cases, each of which is a row of the report.
const EVICTING: &str = "LfuCache under eviction";
const HITTING: &str = "LfuCache, all hits";
const AGEING: &str = "LfuCache with ageing";

// The names of the other contenders.
const PEER: &str = "lfu_cache";

fn ageing<K>(capacity: usize) -> LfuCache<K, u64> {
    LfuCache::with_policy(capacity, Lfu::ageing(capacity * 10))
}

contender!(Ours, OURS, LfuCache<K, u64>, LfuCache::new, put);
contender!(Ageing, OURS, LfuCache<K, u64>, ageing, put);
contender!(Peer, PEER, lfu_cache::LfuCache<K, u64>, lfu_cache::LfuCache::with_capacity, insert);

fn time_both<K: Key>(suite: &mut Suite, workload: &Workload<K>) {
    workload.time::<Ours<K>>(suite, EVICTING);
    workload.time::<Peer<K>>(suite, EVICTING);
}

/// Times the generated workloads, as opposed to the recorded traces, at each capacity.
fn synthetic<K: Key>(suite: &mut Suite) {
    for capacity in SIZES {
        let [_, mostly_miss, zipf] = Workload::<K>::evicting(capacity);
        time_both(suite, &mostly_miss);
        time_both(suite, &zipf);
        let [uniform, _] = Workload::<K>::hitting(capacity);
        uniform.time_hits::<Ours<K>>(suite, HITTING);
        uniform.time_hits::<Peer<K>>(suite, HITTING);
    }
}

fn main() {
    let mut suite = Suite::new("lfu");
    synthetic::<u64>(&mut suite);
    synthetic::<String>(&mut suite);
    caches::traces().iter().for_each(|trace| time_both(&mut suite, trace));
    let [.., zipf] = Workload::<u64>::evicting(100_000);
    zipf.time::<Ageing<u64>>(&mut suite, AGEING);
    zipf.time::<Peer<u64>>(&mut suite, AGEING);
    zipf.measure_memory::<Ours<u64>>(&mut suite);
    zipf.measure_memory::<Peer<u64>>(&mut suite);

    suite.compare(EVICTING, &[PEER], Some(Goal { floor: 2.0, target: 3.0 }));
    suite.compare(HITTING, &[PEER], None);
    suite.compare(AGEING, &[PEER], None);
    suite.finish();
}
