//! The cases that an interviewer asks about once the basics work.

use std::rc::Rc;

use crate::{Put, Subject};
use spec_kit::{expect, note};

use crate::traced::Cache;

/// An empty cache answers every question, and nothing panics.
#[test]
fn an_empty_cache_has_nothing() {
    let mut cache = Cache::<&str, u32>::new(2);
    cache.is_empty().is(true);
    cache.len().is(0);
    cache.keys().satisfies("[]", Vec::is_empty);
    cache.get("a").is(None);
    cache.peek("a").is(None);
    cache.remove("a").is(None);
    cache.pop().is(None);
}

/// `contains` only looks. It does not count as an access, so the eviction order is unchanged.
#[test]
fn contains_is_not_a_use() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.contains("a").is(true);
    cache.put("c", 3).is(Put::Evicted("a", 1));
    cache.contains("a").is(false);
}

/// `peek` only looks. It does not count as an access, so the eviction order is unchanged.
#[test]
fn peek_is_not_a_use() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.peek("a").is(Some(1));
    cache.put("c", 3).is(Put::Evicted("a", 1));
}

/// A capacity of 1 works, although its one entry is both the newest and the oldest.
#[test]
fn capacity_one_works() {
    let mut cache = Cache::with(1, [("a", 1)]);
    cache.put("b", 2).is(Put::Evicted("a", 1));
    cache.get("b").is(Some(2));
    cache.put("c", 3).is(Put::Evicted("b", 2));
    cache.keys().is(["c"]);
}

/// A capacity of 0 holds nothing, and `put` hands the pair back.
#[test]
fn capacity_zero_refuses() {
    let mut cache = Cache::new(0);
    cache.put("a", 1).is(Put::Refused("a", 1));
    cache.get("a").is(None);
    cache.len().is(0);
}

/// Memory follows the entries, not the capacity: `new` must not reserve room for all of them.
#[test]
fn a_huge_capacity_reserves_nothing() {
    let mut cache = Cache::with(usize::MAX, [("a", 1)]);
    cache.get("a").is(Some(1));
}

/// A stored `None` is a value like any other, and can be told from a miss.
#[test]
fn a_stored_none_is_not_a_miss() {
    let mut cache = Cache::with(2, [("a", None::<u32>)]);
    cache.get("a").is(Some(None));
    cache.get("b").is(None);
}

/// `remove` works at either end of the order and in the middle, and its room can be used again.
#[test]
fn remove_works_anywhere_in_the_order() {
    for (key, value, left) in [("a", 1, ["c", "b"]), ("b", 2, ["c", "a"]), ("c", 3, ["b", "a"])] {
        spec_kit::clear_trace();
        let mut cache = Cache::with(3, [("a", 1), ("b", 2), ("c", 3)]);
        cache.remove(key).is(Some(value));
        cache.contains(key).is(false);
        cache.put("d", 4).is(Put::Inserted);
        cache.keys().is(["d", left[0], left[1]]);
    }
}

/// `pop` takes the next victim, down to an empty cache that still works.
#[test]
fn pop_takes_the_oldest() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.pop().is(Some(("a", 1)));
    cache.is_empty().is(false);
    cache.pop().is(Some(("b", 2)));
    cache.pop().is(None);
    cache.put("c", 3).is(Put::Inserted);
    cache.keys().is(["c"]);
}

/// Shrinking evicts the oldest entries at once, as many as it takes.
#[test]
fn shrinking_evicts_the_oldest() {
    let mut cache = Cache::with(3, [("a", 1), ("b", 2), ("c", 3)]);
    cache.resize(1);
    cache.keys().is(["c"]);
    cache.put("d", 4).is(Put::Evicted("c", 3));
}

/// Growing keeps every entry, and makes room for more.
#[test]
fn growing_makes_room() {
    let mut cache = Cache::with(1, [("a", 1)]);
    cache.resize(2);
    cache.put("b", 2).is(Put::Inserted);
    cache.put("c", 3).is(Put::Evicted("a", 1));
}

/// A value is dropped when it leaves the cache, and the rest when the cache is dropped.
#[test]
fn values_are_not_kept_alive() {
    let value = Rc::new(());
    let alive = || Rc::strong_count(&value) - 1;
    let mut cache = Subject::new(4);
    note("put 4 values into a cache of 4, then resize(2)");
    (0..4).for_each(|key| drop(cache.put(key, Rc::clone(&value))));
    cache.resize(2);
    expect("values alive", alive(), 2);
    note("drop the cache");
    drop(cache);
    expect("values alive", alive(), 0);
}
