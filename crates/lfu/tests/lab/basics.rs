//! What makes a cache an LFU cache.

use crate::Put;
use crate::traced::Cache;

/// A value that was put can be read back, and any other key misses.
#[test]
fn get_returns_what_was_put() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.get("a").is(Some(1));
    cache.get("c").is(None);
}

/// A full cache evicts the entry that was used least often, even if it is the newest.
#[test]
fn the_least_used_entry_is_evicted() {
    let mut cache = Cache::with(2, [("a", 1)]);
    cache.get("a");
    cache.put("b", 2);
    cache.put("c", 3).is(Put::Evicted("b", 2));
    cache.get("b").is(None);
}

/// Of entries that were used equally often, the one that was used longest ago is evicted.
#[test]
fn a_tie_goes_to_the_least_recent() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.get("b");
    cache.get("a");
    cache.put("c", 3).is(Put::Evicted("b", 2));
}

/// A `put` on a present key replaces its value and counts as an access. The key keeps its frequency.
#[test]
fn put_on_a_present_key_is_a_use() {
    let mut cache = Cache::with(2, [("a", 1)]);
    cache.get("a");
    cache.put("a", 10).is(Put::Replaced(1));
    cache.put("b", 2);
    cache.get("b");
    cache.put("c", 3).is(Put::Evicted("b", 2));
}

/// A key that comes back after it left has lost its frequency, and starts at 1 like any other.
#[test]
fn a_key_that_returns_starts_again() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    for key in ["a", "a", "b"] {
        cache.get(key);
    }
    cache.remove("a");
    cache.put("a", 1);
    cache.put("c", 3).is(Put::Evicted("a", 1));
}

/// When the least used entry is removed, the next victim may have any higher frequency.
#[test]
fn the_next_victim_is_found_after_a_removal() {
    let mut cache = Cache::with(2, [("a", 1), ("b", 2)]);
    cache.get("a");
    cache.get("a");
    cache.remove("b");
    cache.pop().is(Some(("a", 1)));
}

/// `keys` lists the most used key first, and among equals the most recent, as in this example.
#[test]
fn worked_example() {
    let mut cache = Cache::with(2, [('A', 1)]);
    cache.get('A');
    cache.get('A');
    cache.put('B', 2);
    cache.keys();
    cache.put('C', 3);
    cache.get('C');
    cache.get('C');
    cache.keys();
    spec_kit::assert_transcript!("worked_example");
}
