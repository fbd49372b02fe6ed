//! Every call is O(1), and memory stays level, on each shape of traffic.

use spec_kit::{Bound, Cost, Counted, memory_stays_level};

use crate::{SharedSubject, Subject};

const PER_ENTRY: Cost = Cost::new(Bound::Constant, "entries");

type Cache = Subject<Counted, usize>;

/// A full cache of the keys below `size`.
fn full(size: usize) -> Cache {
    let mut cache = Subject::new(size);
    (0..size).for_each(|key| _ = cache.put(Counted(key), key));
    cache
}

/// Finding a key and moving it take O(1) time, and leave nothing behind. A `BTreeMap` or a heap
/// keeps the right order in O(log n), but a linked list does it in O(1).
#[test]
fn a_hit_is_constant_time() {
    PER_ENTRY.check("only hits, on every key", full, |cache, round| {
        let key = Counted(round.scattered());
        round.measure("peek", || cache.peek(&key).is_some());
        round.measure("contains", || cache.contains(&key));
        round.measure("get", || cache.get(&key).is_some());
        round.measure("len", || cache.len());
        round.measure("is_empty", || cache.is_empty());
    });
    PER_ENTRY.check("only hits, on two keys", full, |cache, round| {
        let key = Counted(round.size / 2 + round.number % 2);
        round.measure("get", || cache.get(&key).is_some());
    });
    PER_ENTRY.check("only puts of present keys", full, |cache, round| {
        let key = Counted(round.scattered());
        round.measure("put", || cache.put(key, 0));
    });
}

/// A miss and an eviction take O(1) time, and the room of a victim is used again.
#[test]
fn an_eviction_is_constant_time() {
    PER_ENTRY.check("a miss and then a put, of a new key each time", full, |cache, round| {
        let key = Counted(round.size + round.number);
        round.measure("get", || cache.get(&key).is_some());
        round.measure("peek", || cache.peek(&key).is_some());
        round.measure("contains", || cache.contains(&key));
        round.measure("remove", || cache.remove(&key));
        round.measure("put", || cache.put(key, 0));
    });
}

/// An entry leaves in O(1) time from anywhere in the order, and its room is used again.
#[test]
fn a_removal_is_constant_time() {
    PER_ENTRY.check("remove a key, and put it back", full, |cache, round| {
        let key = Counted(round.scattered().max(1));
        round.measure("remove", || cache.remove(&key));
        round.measure("put", || cache.put(key, 0));
    });
    PER_ENTRY.check("pop, and put a new key", full, |cache, round| {
        let key = Counted(round.size + round.number);
        round.measure("pop", || cache.pop());
        round.measure("put", || cache.put(key, 0));
    });
    memory_stays_level("shrink, grow, and put a new key", full(4), |cache, round| {
        cache.resize(3);
        cache.resize(4);
        cache.put(Counted(4 + round), 0);
    });
}

/// Calls take O(1) time as the cache grows and empties, and also when it hovers at a size where its
/// storage grows or shrinks.
#[test]
fn a_change_of_size_is_constant_time() {
    let unbounded = |entries: usize| {
        let mut cache = full(entries);
        cache.resize(usize::MAX);
        cache
    };
    let cost = Cost::new(Bound::Logarithmic, "entries")
        .with_sizes([16, 128, 1_024])
        .without_memory_check();
    // A `Vec` grows just past a power of two, and a `HashMap` at seven eighths of one.
    for (eighths, extra) in [(8, 0), (8, 1), (7, 0), (7, 1)] {
        let build = |size: usize| unbounded(size * eighths / 8 - extra);
        cost.check("in a cache with room, a new key comes and goes", build, |cache, round| {
            let key = Counted(round.size);
            round.measure("put", || cache.put(key.clone(), 0));
            round.measure("remove", || cache.remove(&key));
        });
    }
    cost.check(
        "the cache is emptied and filled again, over and over",
        unbounded,
        |cache, round| {
            let key = Counted(round.size + round.number);
            let is_emptying = (round.number / round.size).is_multiple_of(2);
            round.measure("pop or put", || {
                if is_emptying { _ = cache.pop() } else { _ = cache.put(key, 0) }
            });
        },
    );
}

/// Calls take O(1) time whatever the keys look like, and however large the cache once was.
#[test]
fn odd_keys_and_past_sizes_are_constant_time() {
    let cost = Cost::new(Bound::Logarithmic, "entries").with_sizes([16, 128, 1_024]);
    for shift in [12, usize::BITS / 2, usize::BITS - 11] {
        let spaced_keys = |size: usize| {
            let mut cache = Subject::new(size);
            (0..size).for_each(|key| _ = cache.put(Counted(key << shift), key));
            cache
        };
        let traffic = format!("hits on keys that are multiples of 2^{shift}");
        cost.without_memory_check().check(&traffic, spaced_keys, |cache, round| {
            let key = Counted(round.scattered() << shift);
            round.measure("get", || cache.get(&key).is_some());
        });
    }
    let drained = |size: usize| {
        let mut cache = full(size);
        (4..size).for_each(|key| _ = cache.remove(&Counted(key)));
        cache
    };
    let cost =
        Cost::new(Bound::Logarithmic, "entries that it once had").with_sizes([16, 512, 32_768]);
    cost.check("four keys are left, and are read and replaced", drained, |cache, round| {
        let key = Counted(round.number % 4);
        round.measure("get", || cache.get(&key).is_some());
        round.measure("remove", || cache.remove(&key));
        round.measure("put", || cache.put(key, 0));
    });
}

/// Calls take O(1) time also when every entry has been used a different number of times.
#[test]
fn uneven_use_is_constant_time() {
    let unevenly_used = |size: usize| {
        let mut cache = full(size);
        cache.resize(size + 2);
        for key in 0..size {
            (0..key + 3).for_each(|_| _ = cache.get(&Counted(key)));
        }
        cache
    };
    let cost = PER_ENTRY.with_sizes([4, 32, 256]);
    cost.check("beside those, two new keys come and go", unevenly_used, |cache, round| {
        let [first, second] = [0, 1].map(|offset| Counted(round.size + offset));
        round.measure("put", || cache.put(first.clone(), 0));
        round.measure("get", || cache.get(&first).is_some());
        cache.put(second.clone(), 0);
        round.measure("pop", || cache.pop());
        round.measure("a second pop", || cache.pop());
        cache.put(first.clone(), 0);
        round.measure("remove", || cache.remove(&first));
        cache.remove(&second);
    });
    let traffic = "a new key is removed, and the next victim is popped and comes back";
    cost.check(traffic, unevenly_used, |cache, round| {
        let new = Counted(round.size);
        cache.put(new.clone(), 0);
        cache.remove(&new);
        let mut victim = None;
        round.measure("pop", || victim = cache.pop());
        let (key, value) = victim.expect("the cache has entries");
        (0..4).for_each(|_| _ = cache.put(key.clone(), value));
    });
    let with_two_on_top = |size: usize| {
        let mut cache = unevenly_used(size);
        for key in [size, size + 1].map(Counted) {
            (0..size + 9).for_each(|_| _ = cache.put(key.clone(), 0));
        }
        cache
    };
    cost.check("the two most used keys are read alternately", with_two_on_top, |cache, round| {
        let [first, second] = [0, 1].map(|offset| Counted(round.size + offset));
        round.measure("get", || cache.get(&first).is_some());
        round.measure("a get of the other", || cache.get(&second).is_some());
    });
}

/// The shared cache's calls are O(1) too.
#[test]
fn the_shared_cache_is_constant_time() {
    let full = |size: usize| {
        let cache = SharedSubject::new(size);
        (0..size).for_each(|key| _ = cache.put(Counted(key), key));
        cache
    };
    PER_ENTRY.check("only hits", full, |cache, round| {
        let key = Counted(round.scattered());
        round.measure("get", || cache.get(&key));
        round.measure("get_or_insert_with", || cache.get_or_insert_with(key, || 0));
    });
    memory_stays_level("only `get`", full(4), |cache, round| _ = cache.get(&Counted(round % 5)));
    memory_stays_level("only `put`", full(4), |cache, round| _ = cache.put(Counted(round % 4), 0));
    memory_stays_level("only `get_or_insert_with`", full(4), |cache, round| {
        cache.get_or_insert_with(Counted(round % 4), || 0);
    });
    PER_ENTRY.check("only new keys", full, |cache, round| {
        let key = round.size + 2 * round.number;
        round.measure("put", || cache.put(Counted(key), 0));
        round.measure("get_or_insert_with", || cache.get_or_insert_with(Counted(key + 1), || 0));
    });
}
