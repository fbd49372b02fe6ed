//! What makes a cache an LRU cache.

use lru::Put;

use crate::traced::Cache;

/// A value that was put can be read back, and any other key misses.
#[test]
fn get_returns_what_was_put() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.get("a").is(Some(1));
    cache.get("b").is(Some(2));
    cache.get("c").is(None);
}

/// A full cache makes room by evicting the entry that was used longest ago.
#[test]
fn the_oldest_entry_is_evicted() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.put("c", 3).is(Put::Evicted("a", 1));
    cache.put("d", 4).is(Put::Evicted("b", 2));
}

/// An evicted key is gone altogether: from the order, and from the index that finds keys.
#[test]
fn an_evicted_key_misses() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.put("c", 3);
    cache.get("a").is(None);
    cache.len().is(2);
}

/// A `get` counts as an access: its key becomes the most recently used, so another key is evicted first.
#[test]
fn get_refreshes_its_key() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.get("a");
    cache.put("c", 3).is(Put::Evicted("b", 2));
}

/// A `put` on a present key only replaces its value. It needs no room, so it evicts nothing.
#[test]
fn put_on_a_present_key_evicts_nothing() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.put("b", 20).is(Put::Replaced(2));
    cache.get("a").is(Some(1));
    cache.get("b").is(Some(20));
    cache.len().is(2);
}

/// A `put` on a present key counts as an access: its key becomes the most recently used.
#[test]
fn put_on_a_present_key_refreshes_it() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.put("a", 10);
    cache.put("c", 3).is(Put::Evicted("b", 2));
}

/// `keys` lists the keys from the most recently used to the least, as in this worked example.
#[test]
fn worked_example() {
    let mut cache = Cache::with(3, [('A', 1), ('B', 2), ('C', 3)]);
    cache.keys();
    cache.get('A');
    cache.keys();
    cache.put('D', 4);
    cache.keys();
    cache.get('B');
    cache.put('C', 30);
    cache.keys();
    cache.put('E', 5);
    cache.keys();
    cache.get('C');
    cache.get('A');
    spec_kit::assert_transcript!("worked_example");
}
