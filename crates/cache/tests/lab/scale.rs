//! A load leaves nothing behind but its value.

use cache::Cache;
use spec_kit::{note, require, stays_flat};

/// A lock or a version for each key must go when it is no longer needed, since most keys never return.
#[test]
fn keys_with_no_value_take_no_memory() {
    let cache = Cache::<usize, usize>::unbounded();
    note("for each of 50,000 keys: a load that fails, one that succeeds, and an invalidation");
    let kept = allocation_counter::measure(|| {
        for key in 0..50_000 {
            _ = cache.get_or_load(key, || Err("down"));
            _ = cache.get_or_load(key, || Ok::<_, ()>(key));
            cache.invalidate(&key);
        }
    });
    require(kept.bytes_current < 200_000, "under 200,000 bytes kept", kept.bytes_current);
}

/// A load takes about as long in a large cache as in a small one.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_the_entries() {
    let load = |cache: &Cache<usize, usize>, key| _ = cache.get_or_load(key, || Ok::<_, ()>(key));
    let filled = |size| {
        let cache = Cache::unbounded();
        (0..size).for_each(|key| load(&cache, key));
        cache
    };
    stays_flat("a load of a new key", filled, |cache, size, count| load(cache, size + count));
}
