//! When entries expire, and what becomes of them.

use std::time::Duration;

use cache::{Cause, Policy};

use crate::{Watched, secs, with_capacity};

#[test]
fn an_expired_entry_is_not_counted_and_leaves_before_a_live_one() {
    for (policy, calls_len_before_put) in
        Policy::ALL.into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let cache = Watched::new(with_capacity(2).policy(policy));
        cache.put_for(1, 1, secs(100));
        cache.put_for(2, 2, secs(5));
        cache.wait(10);
        assert!(!calls_len_before_put || cache.len() == 1);
        cache.put(3, 3);
        assert_eq!((cache.keys(), cache.events()), (vec![1, 3], vec![(2, 2, Cause::Expired)]));
    }
}

#[test]
fn an_access_resets_the_time_to_idle_but_not_the_time_to_live() {
    let cache = Watched::new(with_capacity(10).time_to_idle(secs(10)).time_to_live(secs(25)));
    (1..=2).for_each(|key| _ = cache.put(key, key));
    cache.wait(9);
    assert_eq!((cache.get(&1), cache.peek(&2), cache.contains(&2)), (Some(1), Some(2), true));
    cache.wait(1);
    assert_eq!((cache.get(&1), cache.peek(&2)), (Some(1), None));
    cache.wait(9);
    assert_eq!(cache.get(&1), Some(1));
    cache.wait(6);
    assert_eq!((cache.get(&1), cache.statistics().expirations), (None, 1));
}

#[test]
fn each_entry_can_have_its_own_lifetime() {
    let cache = Watched::new(
        with_capacity(10).expire_after(|_, value| secs(*value)).time_to_live(secs(20)),
    );
    assert_eq!(cache.get_or_load(1, || Ok::<_, ()>(5)), Ok(5));
    cache.put(2, 99);
    cache.put(3, 0);
    cache.put_for(4, 1, Duration::MAX);
    assert_eq!(cache.keys(), [1, 2, 4]);
    cache.wait(5);
    assert_eq!(cache.keys(), [2, 4]);
    cache.clock.advance(Duration::MAX);
    assert_eq!((cache.keys(), cache.get(&4), cache.len()), (vec![4], Some(1), 1));
}

#[test]
fn expired_entries_leave_without_being_read() {
    let calls: [fn(&Watched, u64); 3] =
        [|it, _| _ = it.get(&0), |it, _| _ = it.put(0, 0), |it, number| _ = it.get(&!number)];
    for call in calls {
        let cache = Watched::new(with_capacity(100_000).time_to_live(secs(1)));
        (1..=20_000).for_each(|key| _ = cache.put(key, key));
        cache.wait(1);
        (0..40_000).for_each(|number| call(&cache, number));
        assert_eq!(cache.statistics().expirations, 20_000);
    }
}

#[test]
fn puts_into_a_full_cache_clear_more_expired_entries_than_they_replace() {
    let cache = Watched::new(with_capacity(1_000).shards(1).time_to_live(secs(1)));
    (0..1_000).for_each(|key| _ = cache.put(key, key));
    cache.wait(1);
    (1_000..1_600).for_each(|key| _ = cache.put(key, key));
    assert_eq!(cache.statistics().expirations, 1_000);
}

#[test]
fn a_sweep_gives_an_idle_caches_memory_back() {
    let clock = cache::ManualClock::new();
    let cache = with_capacity(10_000).time_to_idle(secs(1)).clock(&clock).build().unwrap();
    let filled =
        allocation_counter::measure(|| (0..50_000).for_each(|key| _ = cache.put(key, key)));
    clock.advance(secs(1));
    let swept = allocation_counter::measure(|| cache.sweep());
    assert!(-swept.bytes_current > filled.bytes_current * 9 / 10, "{swept:?} {filled:?}");
}
