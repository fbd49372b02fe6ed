//! The model: a set of the bit positions of every item that has been inserted.

use std::collections::HashSet;

use bloom::{Item, Shape};
use proptest::prelude::*;
use proptest::sample::select;

use crate::traced::{AnyFilter, Traced};

pub fn positions(shape: &Shape, item: impl Item) -> Vec<u64> {
    Vec::from_iter(shape.positions(item.hashes(0)))
}

#[derive(Debug, Clone, Copy)]
pub enum Call {
    Insert,
    Contains,
}

/// Makes each call on a filter and on the model, and fails where they differ.
pub fn compare<F: AnyFilter>((items, rate): (usize, f64), calls: &[(Call, String)]) {
    let shape = Shape::new(items, rate).unwrap();
    let mut filter = Traced::<F>::new(items, rate);
    let mut set = HashSet::new();
    for (call, item) in calls {
        let positions = positions(&shape, item);
        let all_set = positions.iter().all(|position| set.contains(position));
        match call {
            Call::Contains => filter.contains(item).is(all_set),
            Call::Insert => {
                filter.insert(item).is(!all_set);
                set.extend(positions);
            }
        }
    }
}

/// Compares a small filter with the model, on random calls.
pub fn compare_on_random_calls<F: AnyFilter>() {
    let sizes = (0..20_usize, select(vec![0.5, 0.1, 0.01]));
    let call = prop_oneof![Just(Call::Insert), Just(Call::Contains)];
    spec_kit::check_random_calls(sizes, (call, "[a-z]{0,2}"), compare::<F>);
}

/// Compares filters of many shapes with the model, while each is filled far past its design size.
/// Only then do lookups meet items whose bits are all set but one.
pub fn compare_while_overfilling<F: AnyFilter>() {
    for (items, rate) in [(1, 0.9), (7, 1e-30), (40, 1e-12), (100, 1e-6), (500, 0.3), (900, 0.01)] {
        spec_kit::clear_trace();
        let calls = (0..items * 12 + 100).flat_map(|number| {
            [Call::Contains, Call::Insert, Call::Contains].map(|call| (call, number.to_string()))
        });
        compare::<F>((items, rate), &Vec::from_iter(calls));
    }
}
