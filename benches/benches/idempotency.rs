//! Compares `idempotency` with `get_with` on a moka cache that has a TTL, which also runs an
//! operation only once for each key.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use benches::input::{self, Key as _, format_size};
use benches::{Goal, OURS, Suite};
use checked_sync::{RandomState, block_on};
use idempotency::{Idempotency, Key, MemorySettings};

// The names of the cases, each of which is a row of the report.
const RUN: &str = "idempotent run and replay";
const ASYNC: &str = "run_async, a replay";
const SAGA: &str = "a saga of three steps under a key";

// The names of the other contenders.
const MOKA: &str = "moka, our hasher";

const DAY: Duration = Duration::from_hours(24);
/// The TTL for timing first runs. Records expire during the timing, so the cost of removing them is
/// included and memory stays bounded.
const SHORT_TTL: Duration = Duration::from_millis(50);

type Moka = moka::sync::Cache<String, u64, RandomState>;

fn ours<E: Clone>(lifetime: Duration) -> Idempotency<u64, E> {
    let settings = MemorySettings::default().lifetime(lifetime).max_records(1 << 26);
    Idempotency::with_settings(settings).expect("the settings are valid")
}

fn moka(lifetime: Duration) -> Moka {
    moka::sync::Cache::builder().time_to_live(lifetime).build_with_hasher(RandomState::default())
}

fn key(id: &str) -> Key<'_> {
    Key::new("customer-7", id).with_payload("amount=100&currency=eur")
}

fn run(store: &Idempotency<u64, ()>, id: &str) -> u64 {
    store.run(key(id), || Ok(1)).expect("there is room").value
}

/// Times calls whose key already has a stored result.
fn replays(suite: &mut Suite) {
    for (size, threads) in [(1_000, 1), (500_000, 1), (1_000, 2), (1_000, 16)] {
        let name = format!("replay, {} keys, {threads} threads", format_size(size));
        let ids = input::uniform::<String>(input::varied(size), (size * 2).max(1 << 16));
        let store = ours(DAY);
        let peer = moka(DAY);
        suite.time_threads([RUN, &name, OURS], threads, &ids, |id| run(&store, id));
        suite.time_threads([RUN, &name, MOKA], threads, &ids, |id| peer.get_with_by_ref(id, || 1));
    }
    let ids = input::uniform::<String>(1_000, 1 << 16);
    let store = ours::<()>(DAY);
    let peer = moka(DAY);
    suite.time([ASYNC, "1 K keys", OURS], &ids, |id| {
        block_on(store.run_async(key(id), async { Ok(1) }))
    });
    suite.time([ASYNC, "1 K keys", MOKA], &ids, |id| peer.get_with_by_ref(id, || 1));
}

/// Times calls with a new key each. Both contenders' times include formatting that key.
fn first_runs(suite: &mut Suite) {
    let next_id = AtomicU64::new(0);
    let calls = [(); 1 << 12];
    let new_id = || String::from_id(next_id.fetch_add(1, Relaxed));
    for threads in [1, 2, 16] {
        let name = format!("first run, {threads} threads");
        let store = ours(SHORT_TTL);
        let peer = moka(SHORT_TTL);
        suite.time_threads([RUN, &name, OURS], threads, &calls, |()| run(&store, &new_id()));
        suite.time_threads([RUN, &name, MOKA], threads, &calls, |()| peer.get_with(new_id(), || 1));
    }
    let store = ours(SHORT_TTL);
    let peer = moka(SHORT_TTL);
    suite.time([SAGA, "first run", OURS], &calls, |()| {
        store.run_saga(key(&new_id()), |steps| {
            (0..3).try_fold(0, |sum, _| steps.step("step", || Ok::<_, ()>(sum + 1), |_| Ok(())))
        })
    });
    suite.time([SAGA, "first run", MOKA], &calls, |()| peer.get_with(new_id(), || 1));
}

fn memory(suite: &mut Suite) {
    let ids: Vec<_> = (0..100_000).map(String::from_id).collect();
    let store = ours(DAY);
    let peer = moka(DAY);
    let mut measure_memory = |contender, run: &dyn Fn(&String) -> u64| {
        let usage = allocation_counter::measure(|| ids.iter().for_each(|id| _ = run(id)));
        suite.add_figure(
            "bytes per record",
            contender,
            usage.bytes_current as f64 / ids.len() as f64,
        );
        suite.add_figure(
            "allocations per first run",
            contender,
            usage.count_total as f64 / ids.len() as f64,
        );
    };
    measure_memory(OURS, &|id| run(&store, id));
    measure_memory(MOKA, &|id| peer.get_with_by_ref(id, || 1));
}

fn main() {
    let mut suite = Suite::new("idempotency");
    replays(&mut suite);
    first_runs(&mut suite);
    memory(&mut suite);
    suite.compare(RUN, &[MOKA], Some(Goal { floor: 2.0, target: 5.0 }));
    suite.compare(ASYNC, &[MOKA], None);
    suite.compare(SAGA, &[MOKA], None);
    suite.finish();
}
