//! Random inserts and lookups, against a set of the bits that `Shape::positions` names.

use std::collections::HashSet;

use bloom::{Item, Shape};
use proptest::prelude::*;
use proptest::sample::select;

use crate::traced::Filter;

/// A filter says "maybe" exactly when all of the item's positions, with seed 0, have been set.
#[test]
fn agrees_with_a_set_of_positions() {
    let sizes = (0..20_usize, select(vec![0.5, 0.1, 0.01]));
    spec_kit::agree(sizes, (any::<bool>(), "[a-z]{0,2}"), |(items, rate), calls| {
        let (shape, mut filter) = (Shape::new(items, rate).unwrap(), Filter::new(items, rate));
        let mut set = HashSet::new();
        for (inserts, item) in calls {
            let positions = HashSet::<u64>::from_iter(shape.positions(item.hashes(0)));
            if *inserts {
                filter.insert(item).is(!positions.is_subset(&set));
                set.extend(positions);
            } else {
                filter.contains(item).is(positions.is_subset(&set));
            }
        }
    });
}
