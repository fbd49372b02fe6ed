//! Eviction against reads, and against other evictions.

use std::sync::Arc;

use cache::Cause;
use spec_kit::{expect, race, require};

use crate::{Watched, secs, with_capacity, with_max_weight};

/// Drains the cache, and checks that the listener has then been told of each of `values` exactly once.
fn expect_each_once(cache: &Watched, mut values: Vec<u64>) {
    cache.drain();
    let mut removed: Vec<_> = cache.events().into_iter().map(|(_, value, _)| value).collect();
    [&mut values, &mut removed].into_iter().for_each(|values| values.sort_unstable());
    expect("values that the listener was told of", removed, values);
    expect("room that was never given back", cache.weight(), 0);
}

/// A read gets its own key's value or none, the bound is never seen passed, and nothing is lost.
#[test]
fn eviction_against_read() {
    // With one shard a new entry replaces a local victim. With two, it may evict from the other
    // shard.
    [1, 2].into_iter().for_each(evict_while_reading);
}

fn evict_while_reading(shards: usize) {
    race(move |workload| {
        let cache = Arc::new(Watched::new(with_capacity(1).shards(shards)));
        cache.put(0, 0);
        let put = workload.run(&cache, |cache, caller| {
            if caller.thread == 0 {
                expect("key 0 with another value", cache.get(&0).filter(|&value| value != 0), None);
                require(cache.weight() <= 1, "at most one entry", "more");
                return None;
            }
            let key = 1 + caller.id as u64;
            cache.put(key, key).then_some(key)
        });
        expect("entries", cache.keys().len(), 1);
        expect_each_once(&cache, put.into_iter().flatten().chain([0]).collect());
    });
}

/// Two entries that each need most of the room do not wait for each other for ever.
#[test]
fn heavy_entries_take_turns() {
    race(|workload| {
        let cache = Arc::new(Watched::new(with_max_weight(10).shards(2)));
        let stored = workload.once().run(&cache, |cache, caller| cache.put(caller.id as u64, 6));
        expect("refusals, and the weight", (stored.contains(&false), cache.weight()), (false, 6));
        expect_each_once(&cache, vec![6; stored.len()]);
    });
}

/// Whoever finds an expired entry, it is reported once, and nobody reads it.
#[test]
fn an_expired_entry_leaves_once() {
    race(|workload| {
        let cache = Arc::new(Watched::new(with_capacity(4).shards(2).time_to_live(secs(1))));
        cache.put(0, 1);
        cache.wait(1);
        workload.once().run(&cache, |cache, caller| match caller.thread % 3 {
            0 => expect("a load", cache.get_or_load(0, || Ok::<_, ()>(2)), Ok(2)),
            1 => expect("the old value", cache.get(&0).filter(|&value| value == 1), None),
            _ => cache.sweep(),
        });
        expect("events", cache.events(), [(0, 1, Cause::Expired)]);
    });
}

/// The room that a resize takes away is never counted as entries.
#[test]
fn a_resize_does_not_show_in_the_length() {
    race(|workload| {
        let cache = Arc::new(Watched::new(with_capacity(1_000).shards(2)));
        workload.once().run(&cache, |cache, caller| match caller.thread {
            0 => cache.resize(1),
            _ => expect("entries", cache.len(), 0),
        });
    });
}
