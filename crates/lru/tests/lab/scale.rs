//! Every call is O(1), and memory follows the entries.

use crate::Subject;
use spec_kit::{Counted, memory_stays_level, note, require, stays_flat};

fn full<K: std::hash::Hash + Eq + Clone>(size: usize, key: fn(usize) -> K) -> Subject<K, usize> {
    let mut cache = Subject::new(size);
    for number in 0..size {
        cache.put(key(number), number);
    }
    cache
}

/// No call searches through the keys. Looking along the order for a key is O(n): the index must
/// lead straight to the key's place in the order.
#[test]
fn no_call_searches_the_keys() {
    const SIZE: usize = 2_000;
    type Step = fn(&mut Subject<Counted, usize>, usize);
    let steps: [(&str, Step); 6] = [
        ("get", |cache, key| _ = cache.get(&Counted(key))),
        ("peek", |cache, key| _ = cache.peek(&Counted(key))),
        ("contains", |cache, key| _ = cache.contains(&Counted(key))),
        ("put of a present key", |cache, key| _ = cache.put(Counted(key), 0)),
        ("put of a new key", |cache, key| _ = cache.put(Counted(SIZE + key), 0)),
        ("remove", |cache, key| _ = cache.remove(&Counted(key))),
    ];
    for (name, step) in steps {
        spec_kit::clear_trace();
        note(format_args!("fill a cache of {SIZE}, then call {name} on 500 keys in the middle"));
        let mut cache = full(SIZE, Counted);
        let each = Counted::touches(|| (750..1_250).for_each(|key| step(&mut cache, key))) / 500;
        require(each <= 30, "a handful of keys hashed or compared in each call", each);
    }
}

/// The room that an entry leaves is used again, so memory does not grow with the number of calls.
#[test]
fn memory_does_not_grow_with_use() {
    note("on a cache of 100, make 100,000 rounds of put, get, remove and put");
    let mut cache = full(100, |number| number);
    let usage = allocation_counter::measure(|| {
        for key in 100..100_100 {
            cache.put(key, 0);
            cache.get(&(key - 50));
            cache.remove(&key);
            cache.put(key, 0);
        }
    });
    let grown = usage.bytes_current;
    require(grown < 100_000, "about the same memory as before", format!("{grown} bytes more"));
}

/// Memory follows the entries also in a cache that is far from full, and so never evicts.
#[test]
fn spare_capacity_is_not_used_up() {
    type Step = fn(&mut Subject<usize, usize>, usize);
    let steps: [(&str, Step); 4] = [
        ("get", |cache, round| _ = cache.get(&(round % 100))),
        ("put of a present key", |cache, round| _ = cache.put(round % 100, 0)),
        ("put of a new key, and remove", |cache, round| {
            cache.put(100 + round, 0);
            cache.remove(&(100 + round));
        }),
        ("put of a new key, and pop", |cache, round| {
            cache.put(100 + round, 0);
            cache.pop();
        }),
    ];
    for (name, step) in steps {
        let mut cache = full(100, |number| number);
        cache.resize(1_000_000);
        memory_stays_level(&format!("{name}, on 100 entries in a cache of 1,000,000"), cache, step);
    }
}

/// An entry leaves nothing behind, however often it was accessed and however it leaves.
#[test]
fn an_entry_that_leaves_takes_no_memory() {
    type Leave = fn(&mut Subject<usize, usize>);
    let ways: [(&str, Leave); 4] = [
        ("removed", |cache| _ = cache.remove(&0)),
        ("popped", |cache| _ = cache.pop()),
        ("evicted", |cache| _ = cache.put(1, 0)),
        ("dropped by resize(0)", |cache| cache.resize(0)),
    ];
    for (way, leave) in ways {
        spec_kit::clear_trace();
        note(format_args!(
            "in a cache of 1, a key is put, read 500 times and {way}; then 499 times, and so on"
        ));
        let mut cache = Subject::new(1);
        let mut visit = |reads: usize| {
            cache.resize(1);
            cache.put(0, 0);
            (0..reads).for_each(|_| _ = cache.get(&0));
            leave(&mut cache);
        };
        visit(500);
        let grown =
            allocation_counter::measure(|| (0..500).rev().for_each(&mut visit)).bytes_current;
        require(grown < 4_096, "about the same memory as before", format!("{grown} bytes more"));
    }
}

/// A call takes about as long in a large cache as in a small one. Shifting or scanning an array,
/// or searching for the oldest timestamp, is O(n) even when it compares no keys.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_size() {
    let build = |size| full(size, |number| number);
    let scattered = |size: usize, count: usize| (size / 2 + count * 7_919) % size;
    stays_flat("get", build, |cache, size, count| _ = cache.get(&scattered(size, count)));
    spec_kit::clear_trace();
    stays_flat("put that evicts", build, |cache, size, count| _ = cache.put(size + count, 0));
    spec_kit::clear_trace();
    stays_flat("remove, then put", build, |cache, size, count| {
        cache.remove(&scattered(size, count));
        cache.put(scattered(size, count), 0);
    });
}

/// A call takes about as long however often a key has been used.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_uses() {
    let well_used = |uses| {
        let mut cache = full(2, |number| number);
        (0..uses).for_each(|_| _ = cache.get(&0));
        cache
    };
    stays_flat(
        "beside a key with so many uses, remove and put another",
        well_used,
        |cache, _, _| {
            cache.remove(&1);
            cache.put(1, 0);
        },
    );
}
