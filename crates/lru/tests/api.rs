//! The parts of the public API that the lab does not cover, and hit counts on the public traces.

use std::cell::Cell;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::sync::{Arc, Weak};

use lru::{LruCache, Put, SharedLruCache};
use spec_kit::{Counted, catch_injected_panic, inject_panic};

fn abc() -> LruCache<char, u32> {
    let mut cache = LruCache::new(3);
    cache.extend([('a', 1), ('b', 2), ('c', 3)]);
    cache
}

fn order(cache: &LruCache<char, u32>) -> String {
    cache.keys().collect()
}

#[test]
fn keys_need_not_be_clone_and_can_be_borrowed() {
    #[derive(PartialEq, Eq, Hash)]
    struct Unique(u8);
    let mut unique = LruCache::new(1);
    unique.put(Unique(1), ());
    assert!(unique.contains(&Unique(1)));

    let mut cache = LruCache::new(2);
    cache.put(String::from("a"), 1);
    assert_eq!(cache.get("a"), Some(&1));
    assert_eq!(cache.remove_entry("a"), Some((String::from("a"), 1)));
}

#[test]
fn get_mut_is_an_access_and_peek_mut_is_not() {
    let mut cache = abc();
    *cache.get_mut(&'a').unwrap() += 10;
    *cache.peek_mut(&'b').unwrap() += 10;
    assert_eq!(format!("{cache:?}"), "{'a': 11, 'c': 3, 'b': 12}");
    assert_eq!(cache.peek_victim(), Some((&'b', &12)));
}

#[test]
fn get_or_insert_is_an_access_and_evicts() {
    let mut cache = abc();
    assert_eq!(*cache.get_or_insert_with('a', || unreachable!()), 1);
    assert_eq!(*cache.get_or_insert_with('d', || 4), 4);
    assert_eq!(order(&cache), "dac");
}

#[test]
fn get_or_insert_hashes_once() {
    let mut cache = LruCache::new(1);
    assert_eq!(Counted::touches(|| _ = cache.get_or_insert_with(Counted(1), || ())), 1);
}

#[test]
fn get_or_insert_at_capacity_zero_returns_the_value_without_storing_it() {
    let value = Arc::new(());
    let mut cache = LruCache::new(0);
    assert!(Arc::ptr_eq(cache.get_or_insert_with('a', || value.clone()), &value));
    assert!(cache.is_empty());
    cache.clear();
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn a_failed_or_panicking_initialiser_changes_nothing() {
    let mut cache = abc();
    assert_eq!(cache.try_get_or_insert_with('d', || Err("down")), Err("down"));
    assert!(catch_injected_panic(|| *cache.get_or_insert_with('d', || inject_panic())).is_none());
    assert_eq!(cache, abc());
}

#[test]
fn iteration_goes_both_ways_and_is_not_an_access() {
    let mut cache = abc();
    let mut entries = cache.iter();
    assert_eq!((entries.next(), entries.next_back()), (Some((&'c', &3)), Some((&'a', &1))));
    assert_eq!(entries.len(), 1);
    assert_eq!((entries.next_back(), entries.next()), (Some((&'b', &2)), None));

    for (_, value) in &mut cache {
        *value *= 10;
    }
    assert_eq!(cache.values().collect::<Vec<_>>(), [&30, &20, &10]);
    assert_eq!(cache.into_iter().rev().collect::<Vec<_>>(), [('a', 10), ('b', 20), ('c', 30)]);
}

#[test]
fn retain_asks_newest_first_and_keeps_the_order() {
    let mut cache = abc();
    let mut asked = String::new();
    cache.retain(|&key, _| {
        asked.push(key);
        key != 'b'
    });
    assert_eq!((asked, order(&cache)), ("cba".into(), "ca".into()));
}

#[test]
fn drain_and_clear_keep_the_capacity() {
    let mut cache = abc();
    assert_eq!(cache.drain().next(), Some(('c', 3)));
    assert!(cache.is_empty());
    cache.put('z', 0);
    cache.clear();
    assert_eq!((cache.len(), cache.capacity()), (0, 3));
}

#[test]
fn a_clone_is_equal_until_the_order_differs() {
    let cache = abc();
    let mut clone = cache.clone();
    assert_eq!(cache, clone);
    clone.get(&'a');
    assert_ne!(cache, clone);
}

#[test]
fn collecting_keeps_everything() {
    let cache: LruCache<_, _> = (0..1_000).map(|key| (key, ())).collect();
    assert_eq!(
        (cache.len(), cache.capacity()),
        (1_000, LruCache::<u8, ()>::unbounded().capacity())
    );
}

#[test]
fn any_hasher_gives_the_same_answers() {
    #[derive(Default)]
    struct Constant;
    impl Hasher for Constant {
        fn write(&mut self, _: &[u8]) {}
        fn finish(&self) -> u64 {
            0
        }
    }
    let mut cache = LruCache::with_hasher(400, BuildHasherDefault::<Constant>::default());
    cache.extend((0..1_000).map(|key| (key, key)));
    assert!((0..1_000).all(|key| cache.peek(&key) == (key >= 600).then_some(&key)));
}

#[test]
fn a_full_cache_does_not_allocate() {
    let mut small: LruCache<u64, u64> = LruCache::new(100);
    let mut large: LruCache<u64, [u64; 20]> = LruCache::new(100);
    let mut churn = |keys: std::ops::Range<u64>| {
        small.extend(keys.clone().map(|key| (key, key)));
        large.extend(keys.map(|key| (key, [key; 20])));
    };
    churn(0..100);
    assert_eq!(allocation_counter::measure(|| churn(100..10_000)).count_total, 0);
}

#[test]
fn shrinking_returns_memory() {
    let mut cache = LruCache::new(10_000);
    let usage = allocation_counter::measure(|| {
        cache.extend((0..10_000_u64).map(|key| (key, key)));
        cache.resize(10);
    });
    assert!(usage.bytes_current < 2_000, "{usage:?}");
}

#[test]
fn the_shared_cache_outlives_a_panic_under_its_lock() {
    thread_local!(static ARMED: Cell<bool> = const { Cell::new(false) });
    #[derive(PartialEq, Eq, Debug)]
    struct Fragile(u8);
    impl Hash for Fragile {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            if ARMED.replace(false) {
                inject_panic();
            }
            self.0.hash(hasher);
        }
    }
    let cache = SharedLruCache::new(1);
    cache.put(Fragile(1), 1);
    ARMED.set(true);
    assert!(catch_injected_panic(|| cache.put(Fragile(2), 2)).is_none());
    assert_eq!(cache.put(Fragile(3), 3), Put::Evicted(Fragile(1), 1));
}

#[test]
fn a_shared_initialiser_may_call_the_cache() {
    let cache = SharedLruCache::new(2);
    assert_eq!(cache.get_or_insert_with('a', || cache.get_or_insert_with('b', || 2) - 1), 1);
    assert_eq!((cache.peek(&'b'), cache.contains(&'a'), cache.len()), (Some(2), true, 2));
    assert_eq!((cache.keys(), cache.remove(&'a')), (vec!['a', 'b'], Some(1)));
}

#[test]
fn an_evicted_value_may_call_the_shared_cache_as_it_drops() {
    #[derive(Clone)]
    struct Caller(Weak<SharedLruCache<u8, Caller>>);
    impl Drop for Caller {
        fn drop(&mut self) {
            assert!(self.0.upgrade().is_none_or(|cache| !cache.is_empty()));
        }
    }
    let cache = Arc::new(SharedLruCache::new(1));
    cache.put(1, Caller(Arc::downgrade(&cache)));
    cache.put(2, Caller(Arc::downgrade(&cache)));
    cache.get_or_insert_with(3, || Caller(Arc::downgrade(&cache)));
    assert_eq!(cache.keys(), [3]);
}

// The expected counts come from an independent implementation of LRU.
test_data::test!(
    fn every_trace_gets_the_expected_hits() {
        test_data::check_hits("lru_hits", |capacity, keys| {
            let mut cache = lru::LruCache::new(capacity);
            let hits = |key: &&u64| {
                cache.get(*key).is_some() || cache.put(**key, ()) == lru::Put::Replaced(())
            };
            keys.iter().filter(hits).count()
        });
    }
);
