//! Random changes, against a ring that is built afresh each time.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::expect;

use crate::traced::{Traced, keys, owners, replicas, small_ring_of};

/// Placement depends only on the set of nodes: not on the order they came in, nor on who has left.
/// And a key's second replica is whoever would own it if its owner were gone.
#[test]
fn placement_depends_only_on_the_set_of_nodes() {
    let change = (any::<bool>(), select(vec!["a", "b", "c", "a1", "a11"]));
    spec_kit::check_random_calls(Just(()), change, |(), changes| {
        let (mut ring, mut names) = (Traced(small_ring_of([""; 0])), BTreeSet::new());
        for &(joins, name) in changes.iter().take(12) {
            match joins {
                true => ring.add(name).is(names.insert(name)),
                false => ring.remove(name).is(names.take(name).map(String::from)),
            }
            let fresh = small_ring_of(&names);
            expect("owners of 10 keys", owners(&ring.0, 10), owners(&fresh, 10));
        }
        for key in keys(3) {
            if let [owner, second] = &replicas(&ring.0, &key, 2)[..] {
                let rest = small_ring_of(names.iter().filter(|name| *name != owner));
                expect(
                    format_args!("second replica of {key}"),
                    Some(second),
                    rest.get(key.as_str()),
                );
            }
        }
    });
}
