//! The calls that work on a whole structure, at a usual size and at ten times that.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Duration;

use benches::input::short;
use benches::{OURS, Suite};
use bloom::BloomFilter;
use cache::{Cache, ManualClock};
use checked_sync::block_on;
use consistent_hash::{Ring, SharedRing};
use ratelimit::{Concurrency, Keyed, LeakyBucket, TokenBucket};
use ratelimit_http::{RuleLimiter, Rules};

const SECOND: Duration = Duration::from_secs(1);

fn filled<T>(mut empty: T, size: usize, mut add: impl FnMut(&mut T, u64)) -> T {
    (0..size as u64).for_each(|key| add(&mut empty, key));
    empty
}

fn exact_caches(suite: &mut Suite, size: usize) {
    let capacity = |size| NonZeroUsize::new(size).unwrap();
    let ours = || filled(lru::LruCache::new(size), size, |it, key| _ = it.put(key, key));
    let peer =
        || filled(lru_peer::LruCache::new(capacity(size)), size, |it, key| _ = it.put(key, key));
    let lfu = || filled(lfu::LfuCache::new(size), size, |it, key| _ = it.put(key, key));
    suite.job(["LruCache, filling", OURS], size, || (), |()| ours());
    suite.job(["LruCache, filling", "lru"], size, || (), |()| peer());
    // Straight after filling, the peer's order is that of its memory, which no cache in use has.
    let uses = benches::input::uniform::<u64>(size, 2 * size);
    let ours = || uses.iter().fold(ours(), |mut it, key| (it.get(key).is_some(), it).1);
    let peer = || uses.iter().fold(peer(), |mut it, key| (it.get(key).is_some(), it).1);
    suite.job(["LruCache::iter", OURS], size, ours, |it| {
        it.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.job(["LruCache::iter", "lru"], size, peer, |it| {
        it.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.job(["LruCache::resize to a tenth", OURS], size, ours, |it| it.resize(size / 10));
    suite.job(["LruCache::resize to a tenth", "lru"], size, peer, |it| {
        it.resize(capacity(size / 10))
    });
    suite.job(["LfuCache::resize to a tenth", OURS], size, lfu, |it| it.resize(size / 10));
}

fn concurrent_cache(suite: &mut Suite, size: usize) {
    let clock = ManualClock::new();
    let empty = || {
        Cache::builder().capacity(size as u64).time_to_live(SECOND).clock(&clock).build().unwrap()
    };
    let ours = || filled(empty(), size, |it, key| _ = it.put(key, key));
    let peer = || filled(quick_cache::sync::Cache::new(size), size, |it, key| it.insert(key, key));
    suite.job(["Cache::iter", OURS], size, ours, |it| {
        it.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.job(["Cache::iter", "quick_cache"], size, peer, |it| {
        it.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.job(["Cache::resize to a tenth", OURS], size, ours, |it| it.resize(size as u64 / 10));
    suite.job(["Cache::resize to a tenth", "quick_cache"], size, peer, |it| {
        it.set_capacity(size as u64 / 10)
    });
    suite.job(["Cache::invalidate_all", OURS], size, ours, |it| it.invalidate_all());
    suite.job(["Cache::invalidate_all", "quick_cache"], size, peer, |it| it.clear());
    suite.job(["Cache::sweep, all expired", OURS], size, ours, |it| {
        clock.advance(SECOND);
        it.sweep();
    });
}

fn ring(suite: &mut Suite, nodes: usize) {
    let ring = || {
        let ring = filled(Ring::new(), nodes, |it, node| _ = it.add(format!("node-{node}")));
        ring.get("the first lookup sorts the points");
        ring
    };
    suite.job(["Ring::add and a lookup, for each node there", OURS], nodes, ring, |it| {
        (it.add("new".into()), it.get("key").cloned())
    });
    suite.job(["Ring::remove and a lookup, for each node there", OURS], nodes, ring, |it| {
        (it.remove("node-0"), it.get("key").cloned())
    });
    suite.job(
        ["SharedRing::update, for each node there", OURS],
        nodes,
        || SharedRing::new(ring()),
        |it| it.update(|ring| ring.add("new".into())),
    );
}

fn bloom(suite: &mut Suite, items: usize) {
    let filter =
        filled(BloomFilter::new(items, 0.01).unwrap(), items / 10, |it, item| _ = it.insert(item));
    suite.job(["BloomFilter::to_bytes", OURS], items, || (), |()| filter.to_bytes());
    suite.job(
        ["BloomFilter::from_bytes", OURS],
        items,
        || filter.to_bytes(),
        |it| BloomFilter::from_bytes(it),
    );
    suite.job(["BloomFilter::merge", OURS], items, || filter.clone(), |it| it.merge(&filter));
}

/// On a manual clock, so this is the cost of waiting and not the wait.
fn waiting(suite: &mut Suite, size: usize) {
    let paced = || {
        Keyed::<u64, _>::with_clock(
            LeakyBucket::new("1000/s".parse().unwrap()),
            &ManualClock::new(),
        )
    };
    suite.job(["Keyed::wait", OURS], size, paced, |it| {
        (0..size).for_each(|_| _ = black_box(it.wait(&0, 1, SECOND)))
    });
    suite.job(
        ["Concurrency, a queue that drains", OURS],
        size,
        || Concurrency::with_queue(1, size).unwrap(),
        |it| {
            let queue: Vec<_> = (0..size).map(|_| it.acquire()).collect();
            queue.into_iter().for_each(|turn| drop(block_on(turn)));
        },
    );
}

fn reloading(suite: &mut Suite, keys: usize) {
    let bucket = |quota: &str| TokenBucket::new(quota.parse().unwrap());
    let limiter = || filled(Keyed::new(bucket("5/d")), keys, |it, key| _ = it.check(&key));
    suite.job(["Keyed::set_algorithm, for each key", OURS], keys, limiter, |it| {
        it.set_algorithm(bucket("7/w"))
    });

    let count = keys / 1_000;
    let rule =
        |number| format!("[[rule]]\nname = 'r{number}'\nroute = '/r{number}'\nlimit = '5/min'\n");
    let text: String = (0..count).map(rule).collect();
    let limiter = || RuleLimiter::new(text.parse().unwrap());
    suite.job(["reloading rules, for each rule", OURS], count, limiter, |it| {
        it.set_rules(text.parse().unwrap())
    });

    let values =
        Vec::from_iter((0..keys / 10).map(|number| format!("'sha256:{number:064x}'"))).join(",\n");
    let text =
        format!("rule = []\n[[tier]]\nname = 'pro'\nheader = 'x-api-key'\nvalues = [{values}]");
    suite.job(
        ["parsing a tier, for each key", OURS],
        keys / 10,
        || (),
        |()| text.parse::<Rules>().unwrap(),
    );
}

fn main() {
    let mut suite = Suite::new("upkeep");
    for size in [100_000, 1_000_000] {
        println!("at {}", short(size));
        exact_caches(&mut suite, size);
        concurrent_cache(&mut suite, size);
        ring(&mut suite, size / 1_000);
        bloom(&mut suite, size * 100);
        waiting(&mut suite, size);
        reloading(&mut suite, size);
    }
    for case in ["LruCache, filling", "LruCache::iter", "LruCache::resize to a tenth"] {
        suite.compare(case, &["lru"], None);
    }
    for case in ["Cache::iter", "Cache::resize to a tenth", "Cache::invalidate_all"] {
        suite.compare(case, &["quick_cache"], None);
    }
    suite.finish();
}
