//! Sequences that short random ones do not reach: colliding keys, long phases and large counts.

use std::convert::identity;

use proptest::sample::select;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use spec_kit::{Colliding, call, expect, note};

use crate::naive::{Call, Naive, any_call, compare};
use crate::{Put, Subject};

/// Two keys may have the same hash and still be different keys. Any capacity may be set at any time.
#[test]
fn colliding_keys_and_extreme_capacities() {
    let capacity = || select(vec![0, 1, 2, 3, 4, 1 << 32, usize::MAX]);
    let check = |capacity, calls: &[Call]| compare(capacity, calls, Colliding);
    spec_kit::check_random_calls(capacity(), any_call(capacity()), check);
}

/// The order stays exact through long runs of one kind of call, such as hits alone or removals
/// alone, and through a large resize in either direction.
#[test]
fn long_phases_stay_in_step() {
    let kinds: [fn(usize) -> Call; 6] =
        [Call::Put, Call::Get, Call::Put, Call::Remove, Call::Peek, |_| Call::Pop];
    let mut rng = StdRng::seed_from_u64(1);
    let mut calls = Vec::new();
    for _ in 0..120 {
        let kind = kinds[rng.random_range(0..kinds.len())];
        let keys = [3, 40, 400][rng.random_range(0..3)];
        let length = [5, 70, 600][rng.random_range(0..3)];
        calls.extend((0..length).map(|_| kind(rng.random_range(0..keys))));
        if rng.random_ratio(1, 4) {
            calls.push(Call::Resize([0, 2, 33, 130, 300, 300][rng.random_range(0..6)]));
        }
        calls.extend([Call::Len, Call::IsEmpty, Call::Keys]);
    }
    compare(300, &calls, identity);
}

/// The order stays exact however often keys are used. No counter fills up, wraps round or decays.
#[test]
fn many_uses_keep_the_order() {
    for uses in [127, 254, 255, 256, 1_000, 65_535, 70_000] {
        spec_kit::clear_trace();
        note(format_args!("put a, b and c; get a {} times, b {uses} times and c twice", uses + 1));
        let mut cache = Subject::new(3);
        let mut model = Naive::new(3);
        for (key, count) in [('a', uses + 1), ('b', uses), ('c', 2)] {
            cache.put(key, 0);
            model.put(key, 0);
            for _ in 0..count {
                cache.get(&key);
                model.get(key);
            }
        }
        call("keys()", || Vec::from_iter(cache.keys()).into_iter().copied().collect::<Vec<_>>())
            .is(model.keys());
        let victim = model.keys()[2];
        call("put('d', 0)", || cache.put('d', 0)).is(Put::Evicted(victim, 0));
    }
}

/// A cache of more entries than 16 bits can number works, and can be dropped without recursion.
#[test]
fn a_large_cache_keeps_its_order() {
    const SIZE: usize = 70_000;
    note("fill a cache of 70,000 with the keys from 0 up, get each even key, and pop");
    let mut cache = Subject::new(SIZE);
    let inserted = (0..SIZE).filter(|&key| cache.put(key, key) == Put::Inserted).count();
    expect("puts that evicted nothing", inserted, SIZE);
    let hits = (0..SIZE).step_by(2).filter(|key| cache.get(key) == Some(key)).count();
    expect("hits", hits, SIZE / 2);
    for key in (1..SIZE).step_by(2).chain([0, 2]) {
        expect("pop()", cache.pop(), Some((key, key)));
    }
    expect("keys listed", Vec::from_iter(cache.keys()).len(), SIZE / 2 - 2);
}
