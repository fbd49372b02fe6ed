//! A call's work does not depend on the size of the filter.

use bloom::{BloomFilter, SharedFilter};
use spec_kit::{Bound, Cost};

use crate::traced::AnyFilter;

fn check<F: AnyFilter>(name: &str) {
    let cost = Cost::new(Bound::Logarithmic, "hundreds of items that it is sized for");
    let empty = |hundreds: usize| F::new(hundreds * 100, 0.01).unwrap();
    cost.check(name, empty, |filter, round| {
        let item = round.number;
        round.measure("insert", || filter.insert(item));
        round.measure("contains", || filter.contains(item));
    });
}

/// A call looks at an item's own bits and no others, and an insert stores nothing else.
#[test]
fn a_call_touches_only_its_own_bits() {
    check::<BloomFilter>("inserts and lookups on a BloomFilter");
    check::<SharedFilter>("inserts and lookups on a SharedFilter");
}
