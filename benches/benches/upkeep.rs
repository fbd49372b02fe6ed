//! Times bulk operations, which work on a whole structure: filling, iterating, resizing,
//! serializing and reloading. Each runs at a usual size and at ten times that, to show whether its
//! time per item grows.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Duration;

use benches::input::format_size;
use benches::{OURS, Suite};
use bloom::BloomFilter;
use cache::{Cache, ManualClock};
use checked_sync::block_on;
use consistent_hash::{Ring, SharedRing};
use ratelimit::{Concurrency, Keyed, LeakyBucket, TokenBucket};
use ratelimit_http::{RuleLimiter, Rules};

const SECOND: Duration = Duration::from_secs(1);

/// Calls `add` on `empty` with each number below `size`, and returns the result.
fn filled<T>(mut empty: T, size: usize, mut add: impl FnMut(&mut T, u64)) -> T {
    (0..size as u64).for_each(|key| add(&mut empty, key));
    empty
}

fn lru_and_lfu(suite: &mut Suite, size: usize) {
    let capacity = |size| NonZeroUsize::new(size).unwrap();
    let ours = || filled(lru::LruCache::new(size), size, |cache, key| _ = cache.put(key, key));
    let peer = || {
        filled(lru_peer::LruCache::new(capacity(size)), size, |cache, key| _ = cache.put(key, key))
    };
    let lfu = || filled(lfu::LfuCache::new(size), size, |cache, key| _ = cache.put(key, key));
    suite.time_bulk(["LruCache, filling", OURS], size, || (), |()| ours());
    suite.time_bulk(["LruCache, filling", "lru"], size, || (), |()| peer());
    // Just after filling, the peer's recency order is also its order in memory, which makes it
    // faster to walk than any cache in real use. Random gets shuffle that order first.
    let accesses = benches::input::uniform::<u64>(size, 2 * size);
    let ours = || {
        let mut cache = ours();
        accesses.iter().for_each(|key| _ = cache.get(key));
        cache
    };
    let peer = || {
        let mut cache = peer();
        accesses.iter().for_each(|key| _ = cache.get(key));
        cache
    };
    suite.time_bulk(["LruCache::iter", OURS], size, ours, |cache| {
        cache.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.time_bulk(["LruCache::iter", "lru"], size, peer, |cache| {
        cache.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.time_bulk(["LruCache::resize to a tenth", OURS], size, ours, |cache| {
        cache.resize(size / 10)
    });
    suite.time_bulk(["LruCache::resize to a tenth", "lru"], size, peer, |cache| {
        cache.resize(capacity(size / 10))
    });
    suite.time_bulk(["LfuCache::resize to a tenth", OURS], size, lfu, |cache| {
        cache.resize(size / 10)
    });
}

fn concurrent_cache(suite: &mut Suite, size: usize) {
    let clock = ManualClock::new();
    let empty = || {
        Cache::builder().capacity(size as u64).time_to_live(SECOND).clock(&clock).build().unwrap()
    };
    let ours = || filled(empty(), size, |cache, key| _ = cache.put(key, key));
    let peer =
        || filled(quick_cache::sync::Cache::new(size), size, |cache, key| cache.insert(key, key));
    suite.time_bulk(["Cache::iter", OURS], size, ours, |cache| {
        cache.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.time_bulk(["Cache::iter", "quick_cache"], size, peer, |cache| {
        cache.iter().map(|(_, value)| value).sum::<u64>()
    });
    suite.time_bulk(["Cache::resize to a tenth", OURS], size, ours, |cache| {
        cache.resize(size as u64 / 10)
    });
    suite.time_bulk(["Cache::resize to a tenth", "quick_cache"], size, peer, |cache| {
        cache.set_capacity(size as u64 / 10)
    });
    suite.time_bulk(["Cache::invalidate_all", OURS], size, ours, |cache| cache.invalidate_all());
    suite.time_bulk(["Cache::invalidate_all", "quick_cache"], size, peer, |cache| cache.clear());
    suite.time_bulk(["Cache::sweep, all expired", OURS], size, ours, |cache| {
        clock.advance(SECOND);
        cache.sweep();
    });
}

fn ring(suite: &mut Suite, nodes: usize) {
    let ring = || {
        let ring = filled(Ring::new(), nodes, |ring, node| _ = ring.add(format!("node-{node}")));
        ring.get("the first lookup sorts the points");
        ring
    };
    suite.time_bulk(["Ring::add and a lookup, for each node there", OURS], nodes, ring, |ring| {
        (ring.add("new".into()), ring.get("key").cloned())
    });
    suite.time_bulk(
        ["Ring::remove and a lookup, for each node there", OURS],
        nodes,
        ring,
        |ring| (ring.remove("node-0"), ring.get("key").cloned()),
    );
    suite.time_bulk(
        ["SharedRing::update, for each node there", OURS],
        nodes,
        || SharedRing::new(ring()),
        |shared| shared.update(|ring| ring.add("new".into())),
    );
}

fn bloom(suite: &mut Suite, items: usize) {
    let filter = filled(BloomFilter::new(items, 0.01).unwrap(), items / 10, |filter, item| {
        _ = filter.insert(item)
    });
    suite.time_bulk(["BloomFilter::to_bytes", OURS], items, || (), |()| filter.to_bytes());
    suite.time_bulk(
        ["BloomFilter::from_bytes", OURS],
        items,
        || filter.to_bytes(),
        |bytes| BloomFilter::from_bytes(bytes),
    );
    suite.time_bulk(
        ["BloomFilter::merge", OURS],
        items,
        || filter.clone(),
        |copy| copy.merge(&filter),
    );
}

/// Times the calls that wait. The clock is manual and nothing sleeps, so only their overhead is
/// measured.
fn waiting(suite: &mut Suite, size: usize) {
    let paced = || {
        Keyed::<u64, _>::with_clock(
            LeakyBucket::new("1000/s".parse().unwrap()),
            &ManualClock::new(),
        )
    };
    suite.time_bulk(["Keyed::wait", OURS], size, paced, |limiter| {
        (0..size).for_each(|_| _ = black_box(limiter.wait(&0, 1, SECOND)))
    });
    suite.time_bulk(
        ["Concurrency, a queue that drains", OURS],
        size,
        || Concurrency::with_queue(1, size).unwrap(),
        |limiter| {
            let queue: Vec<_> = (0..size).map(|_| limiter.acquire()).collect();
            queue.into_iter().for_each(|acquire| drop(block_on(acquire)));
        },
    );
}

/// Times changing the configuration of limiters that are in use, and parsing a large rules file.
fn reloading(suite: &mut Suite, keys: usize) {
    let bucket = |quota: &str| TokenBucket::new(quota.parse().unwrap());
    let limiter =
        || filled(Keyed::new(bucket("5/d")), keys, |limiter, key| _ = limiter.check(&key));
    suite.time_bulk(["Keyed::set_algorithm, for each key", OURS], keys, limiter, |limiter| {
        limiter.set_algorithm(bucket("7/w"))
    });

    let count = keys / 1_000;
    let rule =
        |number| format!("[[rule]]\nname = 'r{number}'\nroute = '/r{number}'\nlimit = '5/min'\n");
    let text: String = (0..count).map(rule).collect();
    let limiter = || RuleLimiter::new(text.parse().unwrap());
    suite.time_bulk(["reloading rules, for each rule", OURS], count, limiter, |limiter| {
        limiter.set_rules(text.parse().unwrap())
    });

    let values =
        Vec::from_iter((0..keys / 10).map(|number| format!("'sha256:{number:064x}'"))).join(",\n");
    let text =
        format!("rule = []\n[[tier]]\nname = 'pro'\nheader = 'x-api-key'\nvalues = [{values}]");
    suite.time_bulk(
        ["parsing a tier, for each key", OURS],
        keys / 10,
        || (),
        |()| text.parse::<Rules>().unwrap(),
    );
}

fn main() {
    let mut suite = Suite::new("upkeep");
    for size in [100_000, 1_000_000] {
        println!("at {}", format_size(size));
        lru_and_lfu(&mut suite, size);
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
