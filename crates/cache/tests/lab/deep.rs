//! Loads that the earlier stages do not reach: those during which a great deal else happens.

use std::sync::Barrier;
use std::thread;

use cache::Cache;
use spec_kit::{Colliding, call, expect, note, unless_it_hangs};

use crate::traced::Traced;

/// However often its key was invalidated meanwhile, a load is stale. No counter wraps round.
#[test]
fn many_invalidations_still_make_a_load_stale() {
    for count in [2, 256, 65_536] {
        spec_kit::clear_trace();
        let cache = Traced::new();
        let loader = |_| {
            (0..count).for_each(|_| _ = cache.inner.invalidate(&"a"));
            Ok(1)
        };
        cache.load_with("a", &format!("invalidated {count} times meanwhile"), loader).is(Ok(1));
        cache.get("a").is(None);
    }
}

/// A load is stale if its key was put and then invalidated, although the key looks as it did before.
#[test]
fn a_put_and_an_invalidation_make_a_load_stale() {
    let cache = Traced::new();
    let loader = |_| {
        cache.put("a", 2);
        cache.invalidate("a").is(true);
        Ok(1)
    };
    cache.load_with("a", "a loader", loader).is(Ok(1));
    cache.get("a").is(None);
}

/// Changes to any number of other keys, even one with the same hash, neither make a load stale nor
/// make a stale one valid again.
#[test]
fn only_its_own_key_decides_whether_a_load_is_stale() {
    for is_invalidated in [false, true] {
        unless_it_hangs(move || {
            let cache = Cache::unbounded();
            note(format_args!(
                "during a load of key 0 (invalidated: {is_invalidated}), 5,000 other keys are loaded, put and invalidated"
            ));
            _ = cache.get_or_load(Colliding(0), || {
                if is_invalidated {
                    cache.invalidate(&Colliding(0));
                }
                for key in (1..=5_000).map(Colliding) {
                    expect(
                        "a load of another key",
                        cache.get_or_load(key, || Ok::<_, ()>(2)),
                        Ok(2),
                    );
                    cache.put(key, 3);
                    cache.invalidate(&key);
                }
                Ok::<_, ()>(1)
            });
            call("get(0)", || cache.get(&Colliding(0))).is((!is_invalidated).then_some(1));
        });
    }
}

/// Loaders may load other keys to any depth. None holds a lock or a slot that another could need.
#[test]
fn loads_can_be_nested_deeply() {
    fn nest(cache: &Cache<usize, usize>, depth: usize) -> usize {
        let loader = || Ok::<_, ()>(if depth == 0 { 0 } else { nest(cache, depth - 1) + 1 });
        cache.get_or_load(depth, loader).unwrap_or(0)
    }
    unless_it_hangs(|| {
        note("the loader of each of 200 keys loads the next");
        let cache = Cache::unbounded();
        expect("loads inside the first", nest(&cache, 199), 199);
        expect("values stored", (0..200).filter(|key| cache.get(key) == Some(*key)).count(), 200);
    });
}

/// This lab has no eviction, so every value stays.
#[test]
fn a_large_cache_keeps_every_value() {
    const KEYS: usize = 150_000;
    note("150,000 different keys are loaded");
    let cache = Cache::unbounded();
    (0..KEYS).for_each(|key| _ = cache.get_or_load(key, || Ok::<_, ()>(key)));
    expect("values stored", (0..KEYS).filter(|key| cache.get(key) == Some(*key)).count(), KEYS);
}

/// A loader may run in a destructor while its thread unwinds. That panic is not the loader's own, so its
/// value is stored.
#[test]
fn a_value_is_stored_during_an_unrelated_panic() {
    let cache = Traced::new();
    note("the load is made by a destructor, during a panic");
    spec_kit::during_unwinding(|| _ = cache.load("a", Ok(1)));
    cache.get("a").is(Some(1));
}

/// A stale load is never taken for a later load of its key, however many loads began between the two.
#[test]
fn the_ids_of_loads_do_not_repeat() {
    for between in (253..=256).chain(65_533..=65_536) {
        unless_it_hangs(move || {
            let cache = &Cache::unbounded();
            let step = &Barrier::new(2);
            note(format_args!(
                "a load of key 0 is invalidated; {between} other loads; a new load of key 0 begins"
            ));
            let new_loader = || {
                step.wait();
                step.wait();
                Ok::<_, ()>("new")
            };
            thread::scope(|scope| {
                _ = cache.get_or_load(0, || {
                    cache.invalidate(&0);
                    (0..between).for_each(|_| _ = cache.get_or_load(1, || Err(())));
                    scope.spawn(move || cache.get_or_load(0, new_loader));
                    step.wait();
                    Ok::<_, ()>("stale")
                });
                step.wait();
            });
            call("get(0), when both have ended", || cache.get(&0)).is(Some("new"));
        });
    }
}
