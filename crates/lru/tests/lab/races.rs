//! Threads that contend for one key. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use crate::Put;
use spec_kit::{expect, race};

use crate::traced::Shared;

/// When threads miss the same key at once, one value wins, and every one of them returns it.
#[test]
fn one_initialiser_wins() {
    race(|workload| {
        let cache = Arc::new(Shared::new(2));
        let mut seen = workload.run(&cache, |cache, caller| cache.get_or_insert("k", caller.id).0);
        seen.sort_unstable();
        seen.dedup();
        expect("different values returned for one key", seen.len(), 1);
        cache.get("k").is(Some(seen[0]));
    });
}

/// When threads put the same key at once there is one entry, and no value is lost or made up.
#[test]
fn one_key_has_one_entry() {
    race(|workload| {
        let cache = Arc::new(Shared::new(2));
        let puts = workload.run(&cache, |cache, caller| cache.put("k", caller.id).0);
        cache.keys().is(["k"]);
        let replaced = puts.into_iter().filter_map(|put| match put {
            Put::Replaced(value) => Some(value),
            _ => None,
        });
        let mut values: Vec<_> = replaced.chain(cache.get("k").0).collect();
        values.sort_unstable();
        expect("values replaced or still stored", values, Vec::from_iter(0..workload.total()));
    });
}

/// A read that races with an eviction misses or returns its own key's value, never another's.
#[test]
fn a_read_never_sees_the_wrong_entry() {
    race(|workload| {
        let cache = Arc::new(Shared::new(1));
        cache.put(0, 100);
        workload.run(&cache, |cache, caller| {
            let key = caller.thread % 2;
            cache.put(key, 100 + key);
            let own = Some(100 + key);
            cache.get(key).satisfies(format!("{own:?} or None"), |got| [own, None].contains(got));
        });
        let keys = cache.keys().satisfies("one key", |keys| keys.len() == 1);
        cache.get(keys[0]).is(Some(100 + keys[0]));
        cache.get(1 - keys[0]).is(None);
    });
}
