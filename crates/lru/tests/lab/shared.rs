//! The shared cache from one thread, against the same model as the plain one.

use std::cell::Cell;

use proptest::prelude::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use spec_kit::{Colliding, expect};

use crate::naive::Naive;
use crate::traced::Shared;

#[derive(Debug, Clone, Copy)]
pub enum Call {
    Put(Colliding),
    Get(Colliding),
    GetOrInsert(Colliding),
    Keys,
}

/// Any call on this many keys.
pub fn any_call(keys: usize) -> impl Strategy<Value = Call> {
    let key = || (0..keys).prop_map(Colliding);
    prop_oneof![
        3 => key().prop_map(Call::Put),
        3 => key().prop_map(Call::Get),
        3 => key().prop_map(Call::GetOrInsert),
        1 => Just(Call::Keys),
    ]
}

fn compare(capacity: usize, calls: &[Call]) {
    let cache = Shared::new(capacity);
    let mut model = Naive::new(capacity);
    for (value, &call) in (100..).zip(calls) {
        match call {
            Call::Put(key) => cache.put(key, value).is(model.put(key, value)),
            Call::Get(key) => cache.get(key).is(model.get(key)),
            Call::Keys => cache.keys().is(model.keys()),
            Call::GetOrInsert(key) => {
                let was_absent = model.peek(key).is_none();
                let made = Cell::new(false);
                let answer = cache.get_or_insert_with(key, value, || made.set(true));
                answer.is(model.get_or_insert(key, value));
                expect("`make` was called", made.get(), was_absent);
            }
        }
    }
}

/// From one thread, the shared cache gives exactly the answers of the plain one.
#[test]
fn agrees_with_the_model() {
    spec_kit::check_random_calls(
        prop_oneof![6 => 0..5_usize, 1 => Just(usize::MAX)],
        any_call(6),
        compare,
    );
}

/// A large shared cache has one exact order too, and not one for each shard or batch of reads.
#[test]
fn a_large_one_keeps_one_order() {
    let kinds = [Call::Put, Call::Get, Call::GetOrInsert];
    let mut rng = StdRng::seed_from_u64(1);
    for capacity in [70, 1_100] {
        spec_kit::clear_trace();
        let mut calls = Vec::new();
        for phase in 0..9 {
            let key = |_| Colliding(rng.random_range(0..capacity * 3 / 2));
            calls.extend((0..capacity).map(key).map(kinds[phase % 3]));
            calls.push(Call::Keys);
        }
        compare(capacity, &calls);
    }
}
