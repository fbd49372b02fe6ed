//! The bound, by count and by weight.

use std::thread;

use cache::{Cache, Cause, ConfigError, Policy};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::{Watched, secs, with_capacity, with_max_weight};

#[test]
fn worked_example() {
    let cache = Watched::new(with_max_weight(10).shards(1).time_to_live(secs(60)));
    let line = |text: &str, stored: bool| {
        format!("{text:22}{stored:6}weight {:2}  {:?}", cache.weight(), cache.events())
    };
    let mut lines = [(1, 4), (2, 4), (2, 8), (3, 11), (2, 11), (4, 6)]
        .map(|(key, weight)| line(&format!("put({key}, weight {weight})"), cache.put(key, weight)))
        .to_vec();
    cache.wait(60);
    lines.push(line("60 s later, put(4, 1)", cache.put(4, 1)));
    insta::assert_snapshot!(lines.join("\n"), @r"
    put(1, weight 4)      true  weight  4  []
    put(2, weight 4)      true  weight  8  []
    put(2, weight 8)      true  weight  8  [(1, 4, Evicted), (2, 4, Replaced)]
    put(3, weight 11)     false weight  8  [(3, 11, Refused)]
    put(2, weight 11)     false weight  0  [(2, 8, Replaced), (2, 11, Refused)]
    put(4, weight 6)      true  weight  6  []
    60 s later, put(4, 1) true  weight  1  [(4, 6, Expired)]
    ");
}

#[test]
fn weights_do_not_overflow_and_zero_counts_as_one() {
    let cache = Watched::new(with_max_weight(u64::MAX));
    assert!(cache.put(1, 1 << 63) && cache.put(2, 1 << 63));
    assert_eq!(cache.events(), [(1, 1 << 63, Cause::Evicted)]);
    assert!(cache.put(2, u64::MAX));

    let cache = Watched::new(with_max_weight(3));
    (0..10).for_each(|key| _ = cache.put(key, 0));
    assert_eq!(cache.len(), 3);
}

#[test]
fn the_bound_is_for_the_whole_cache_and_not_each_shard() {
    let cache = Watched::new(with_capacity(8).shards(64));
    (0..8).for_each(|key| _ = cache.put(key, key));
    assert_eq!((cache.len(), cache.events()), (8, vec![]));
    (8..1_000)
        .for_each(|key| assert!(cache.put(key, key) && cache.contains(&key) && cache.len() == 8));

    let cache = Watched::new(with_max_weight(100).shards(16));
    (0..100).for_each(|key| _ = cache.put(key, 1));
    assert!(cache.put(100, 60));
    assert_eq!((cache.weight(), cache.len()), (100, 41));
}

#[test]
fn capacity_is_rebalanced_between_shards() {
    // One entry first takes the whole capacity for its shard. The other shards must then regain
    // theirs as entries of weight 1 arrive.
    let cache = Watched::new(with_max_weight(4_000).shards(8).policy(Policy::Lru));
    cache.put(u64::MAX, 4_000);
    (0..40_000).for_each(|key| _ = cache.put(key, 1));
    assert!((38_000..40_000).all(|key| cache.contains(&key)));
}

#[test]
fn a_capacity_of_zero_holds_nothing_and_of_one_works() {
    for policy in Policy::ALL {
        let cache = Watched::new(with_capacity(0).policy(policy));
        assert_eq!(
            (cache.put(1, 1), cache.get_or_load(2, || Ok::<_, ()>(2)), cache.len()),
            (false, Ok(2), 0)
        );
        cache.resize(1);
        for key in [1, 1, 2, 1, 2, 2] {
            assert!(cache.put(key, key) && cache.get(&key) == Some(key) && cache.len() == 1);
        }
    }
}

#[test]
fn memory_grows_with_entries_and_is_freed_by_a_resize() {
    let bytes = |work: &mut dyn FnMut()| allocation_counter::measure(work).bytes_current;
    let mut cache = None;
    assert!(bytes(&mut || cache = Some(with_capacity(1 << 60).build().unwrap())) < 50_000);
    let cache = cache.unwrap();
    let filled = bytes(&mut || (0..100_000).for_each(|key| _ = cache.put(key, key)));
    assert!(-bytes(&mut || cache.resize(1_000)) > filled * 9 / 10);
    assert_eq!((cache.len(), cache.capacity()), (1_000, 1_000));
}

#[test]
fn settings_that_cannot_work_are_errors() {
    assert_eq!(Cache::<u64, u64>::builder().build().unwrap_err(), ConfigError::NoCapacity);
    assert_eq!(with_capacity(1).shards(0).build().unwrap_err(), ConfigError::Shards);
    assert_eq!(
        with_capacity(1).time_to_live(secs(0)).build().unwrap_err(),
        ConfigError::NoLifetime
    );
    assert_eq!(
        with_capacity(1).time_to_idle(secs(0)).build().unwrap_err(),
        ConfigError::NoLifetime
    );
}

#[test]
fn eight_threads_of_mixed_calls_leave_every_value_accounted_for() {
    for policy in Policy::ALL {
        let cache = Watched::new(
            with_capacity(100).weigher(|key, _| 1 + key % 3 * 20).shards(8).policy(policy),
        );
        let work = |seed: u64| {
            let mut rng = StdRng::seed_from_u64(seed);
            let mut call = |number: u64| {
                let key = rng.random_range(0..500);
                let kind = rng.random_range(0..100);
                let value = (seed * 100_000 + number) * 500 + key;
                match kind {
                    0 => cache.resize(rng.random_range(30..=100)),
                    1..10 => assert!(cache.weight() <= 100),
                    10..20 => _ = cache.invalidate(&key),
                    20..60 => assert!(cache.get(&key).is_none_or(|value| value % 500 == key)),
                    _ => return Some((value, cache.put(key, value)).0),
                }
                None
            };
            (0..20_000).filter_map(&mut call).collect::<Vec<_>>()
        };
        let mut put: Vec<_> = thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|seed| scope.spawn(move || work(seed))).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        });
        assert_eq!(cache.weight(), cache.keys().iter().map(|key| 1 + key % 3 * 20).sum::<u64>());
        cache.drain();
        let mut removed: Vec<_> = cache.events().into_iter().map(|(_, value, _)| value).collect();
        [&mut put, &mut removed].into_iter().for_each(|values| values.sort_unstable());
        assert!(put == removed && cache.weight() == 0, "{policy}");
    }
}
