//! The listener, and other code of the user's that the cache runs.

use std::cell::Cell;
use std::sync::{Arc, Mutex, Weak};

use cache::{Cache, Cause};
use spec_kit::{catch_injected_panic, inject_panic, unless_it_hangs};

use crate::{SeededCache, Watched, secs, with_capacity};

#[test]
fn a_listener_may_call_the_cache() {
    let cache = Arc::new_cyclic(|cache: &Weak<SeededCache>| {
        let cache = cache.clone();
        let listener = move |key, _, cause| {
            if let Some(cache) = cache.upgrade().filter(|_| key < 100 && cause == Cause::Evicted) {
                cache.resize(cache.capacity());
                assert_eq!(
                    cache.get_or_load(key + 100, || Ok::<_, ()>(cache.len() as u64)).map(|_| ()),
                    Ok(())
                );
            }
        };
        with_capacity(2).shards(4).listener(listener).build().unwrap()
    });
    let length = unless_it_hangs(move || {
        (0..50).for_each(|key| _ = cache.get_or_load(key, || Ok::<_, ()>(key)));
        cache.resize(1);
        cache.len()
    });
    assert_eq!(length, 1);
}

#[test]
fn a_value_is_dropped_outside_the_locks() {
    #[derive(Clone)]
    struct Curious(Weak<Cache<u64, Curious>>);
    impl Drop for Curious {
        fn drop(&mut self) {
            self.0.upgrade().map(|cache| cache.statistics());
        }
    }
    let length = unless_it_hangs(|| {
        let cache = Arc::new(Cache::new(1));
        let value = || Curious(Arc::downgrade(&cache));
        [1, 1, 2].into_iter().for_each(|key| _ = cache.put(key, value()));
        _ = cache.get_or_load(3, || Ok::<_, ()>((cache.invalidate(&3), value()).1));
        cache.invalidate(&2);
        cache.len()
    });
    assert_eq!(length, 0);
}

#[test]
fn a_listener_that_panics_still_hears_of_every_entry() {
    let removed = Arc::new(Mutex::new(0));
    let count = Arc::clone(&removed);
    let listener = move |key: u64, _, _| {
        *count.lock().unwrap() += 1;
        if key == 3 {
            inject_panic();
        }
    };
    let cache = with_capacity(1_000).listener(listener).build().unwrap();
    (0..10).for_each(|key| _ = cache.put(key, key));
    assert_eq!(catch_injected_panic(|| cache.drain()), None);
    assert_eq!((*removed.lock().unwrap(), cache.len(), cache.put(1, 1)), (10, 0, true));
}

#[test]
fn each_way_of_emptying_has_its_cause() {
    let cache = Watched::new(with_capacity(10));
    for empty in [
        |it: &Watched| _ = it.invalidate(&1),
        |it: &Watched| it.invalidate_all(),
        |it: &Watched| it.drain(),
    ] {
        cache.put(1, 1);
        empty(&cache);
    }
    cache.put(1, 1);
    let Watched { cache, removed, .. } = cache;
    drop(cache);
    let causes = Vec::from_iter(removed.lock().unwrap().iter().map(|event| event.2));
    assert_eq!(causes, [Cause::Invalidated, Cause::Invalidated, Cause::Drained, Cause::Drained]);
}

#[test]
fn a_listener_that_calls_the_cache_does_not_nest_with_the_backlog() {
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let clock = cache::ManualClock::new();
    let calls: [fn(&SeededCache); 2] = [|it| _ = it.get(&0), |it| _ = it.is_empty()];
    for call in calls {
        let cache = Arc::new_cyclic(|cache: &Weak<SeededCache>| {
            let cache = cache.clone();
            let listener = move |_, _, _| {
                assert!(DEPTH.replace(DEPTH.get() + 1) < 2);
                cache.upgrade().as_deref().map(call);
                DEPTH.set(DEPTH.get() - 1);
            };
            with_capacity(5_000)
                .shards(2)
                .time_to_live(secs(1))
                .clock(&clock)
                .listener(listener)
                .build()
                .unwrap()
        });
        (0..3_000).for_each(|key| _ = cache.put(key, key));
        clock.advance(secs(1));
        (0..4_000).for_each(|_| _ = cache.get(&0));
        assert_eq!(cache.statistics().expirations, 3_000);
    }
}
