//! The shared cache, first from one thread and then from many. `races.rs` has the scenarios for the model checkers.

use std::collections::HashSet;
use std::thread;

use crate::{Put, SharedSubject};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use spec_kit::{expect, fail, note};

use crate::traced::Shared;

/// The shared cache keeps the same exact order as the plain one.
#[test]
fn the_shared_cache_evicts_in_order() {
    let cache = Shared::new(2);
    cache.put("a", 1).is(Put::Inserted);
    cache.put("b", 2).is(Put::Inserted);
    cache.get("a").is(Some(1));
    cache.put("c", 3).is(Put::Evicted("b", 2));
    cache.get("c").is(Some(3));
    cache.keys().is(["c", "a"]);
}

/// `get_or_insert_with` stores a value for an absent key. On a present key it is a `get`.
#[test]
fn get_or_insert_makes_a_value_only_on_a_miss() {
    let cache = Shared::new(2);
    cache.get_or_insert("a", 1).is(1);
    cache.get_or_insert("b", 2).is(2);
    cache
        .get_or_insert_with("a", 3, || fail("`make` is not called on a hit", "it was called"))
        .is(1);
    cache.keys().is(["a", "b"]);
}

/// `get_or_insert_with` returns its value even when a capacity of 0 cannot keep it.
#[test]
fn get_or_insert_works_at_capacity_zero() {
    Shared::new(0).get_or_insert("a", 1).is(1);
}

/// After heavy use by many threads the cache is full, has no key twice, and every value is right.
#[test]
fn survives_heavy_use() {
    note("8 threads make 400,000 gets and puts on 500 keys; the value of key k is always 10 k");
    let cache = SharedSubject::new(100);
    let work = |seed| {
        let mut rng = StdRng::seed_from_u64(seed);
        for _ in 0..50_000 {
            let key: u32 = rng.random_range(0..500);
            if rng.random() {
                cache.put(key, key * 10);
            } else if let Some(value) = cache.get(&key) {
                expect(format_args!("get({key})"), value, key * 10);
            }
        }
    };
    thread::scope(|scope| (0..8).for_each(|seed| drop(scope.spawn(move || work(seed)))));
    let keys = cache.keys();
    expect("keys in the order", keys.len(), 100);
    expect("distinct keys", keys.iter().collect::<HashSet<_>>().len(), 100);
    expect("keys that hit", (0..500).filter(|key| cache.get(key) == Some(key * 10)).count(), 100);
}
