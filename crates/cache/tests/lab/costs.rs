//! What the work of a call, and the cache's memory, must not depend on.

use cache::Cache;
use spec_kit::{Bound, Cost, Counted, catch_injected_panic, inject_panic, memory_stays_level};

fn filled(size: usize) -> Cache<Counted, usize> {
    let cache = Cache::unbounded();
    (0..size).for_each(|key| _ = cache.get_or_load(Counted(key), || Ok::<_, ()>(key)));
    cache
}

/// No call goes through the entries, and a key that has no value takes no memory.
#[test]
fn no_call_goes_through_the_entries() {
    let cost = Cost::new(Bound::Logarithmic, "entries");
    cost.check("calls on keys that have a value", filled, |cache, round| {
        let key = Counted(round.scattered());
        round.measure("get", || cache.get(&key));
        round.measure("a hit", || cache.get_or_load(key.clone(), || Err(())));
        round.measure("invalidate", || cache.invalidate(&key));
        round.measure("a load", || cache.get_or_load(key.clone(), || Ok::<_, ()>(0)));
        round.measure("put", || cache.put(key, 0));
    });
    cost.check("calls that store nothing, on a new key each time", filled, |cache, round| {
        let [missed, invalidated, failing] =
            [0, 1, 2].map(|kind| Counted(round.size + 3 * round.number + kind));
        round.measure("get", || cache.get(&missed));
        round.measure("invalidate", || cache.invalidate(&invalidated));
        round.measure("a load that fails", || cache.get_or_load(failing, || Err(())));
    });
}

/// However a load ends, it leaves nothing behind but its value.
#[test]
fn an_unusual_load_leaves_nothing_behind() {
    memory_stays_level("a loader that panics, on a new key each time", filled(0), |cache, key| {
        catch_injected_panic(|| {
            cache.get_or_load(Counted(key), || -> Result<_, ()> { inject_panic() })
        });
    });
    memory_stays_level(
        "a load that is invalidated, on a new key each time",
        filled(0),
        |cache, key| {
            let result = if key % 2 == 0 { Ok(key) } else { Err(()) };
            _ = cache.get_or_load(Counted(key), || {
                cache.invalidate(&Counted(key));
                result
            });
        },
    );
    memory_stays_level(
        "a put and an invalidation, on a new key each time",
        filled(0),
        |cache, key| {
            cache.put(Counted(key), 0);
            cache.invalidate(&Counted(key));
        },
    );
}
