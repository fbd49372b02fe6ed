//! Large rings.

use spec_kit::stays_flat;

use crate::traced::small_ring_of;

/// Adding a node takes about as long on a large ring as on a small one. Hashing or sorting every
/// point again for each node makes building a ring quadratic.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn building_is_not_quadratic() {
    let build = |points| small_ring_of((0..points / 8).map(|node| format!("node-{node:06}")));
    stays_flat("add, on a ring of so many points", build, |ring, _, count| {
        ring.add(format!("spare-{count:06}"));
    });
}

/// A lookup does not walk the ring. A binary search is enough here.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn a_lookup_does_not_walk_the_ring() {
    let build = |points| small_ring_of((0..points / 8).map(|node| format!("node-{node:06}")));
    stays_flat("get, on a ring of so many points", build, |ring, _, count| {
        std::hint::black_box(ring.get(format!("key-{count}").as_str()));
    });
}
