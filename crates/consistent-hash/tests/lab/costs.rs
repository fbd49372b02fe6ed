//! No lookup goes round the ring, and nodes that have left cost nothing.

use consistent_hash::{Ring, SharedRing};
use spec_kit::{Bound, Cost, memory_stays_level};

use crate::traced::{nodes, ring_with_points};

const PER_NODE: Cost = Cost::new(Bound::Logarithmic, "nodes").with_sizes([16, 128, 1_024]);

/// A ring that has answered once, since it may put off sorting until then.
fn ready(ring: Ring<String>) -> Ring<String> {
    ring.get("key");
    ring
}

fn ring_of_size(count: usize) -> Ring<String> {
    ready(ring_with_points(4, nodes(count)))
}

/// A lookup is a search, and then a walk only as far as the replicas that it needs.
#[test]
fn a_lookup_is_a_search() {
    PER_NODE.check("lookups of a new key each time", ring_of_size, |ring, round| {
        let key = round.number.to_string();
        round.measure("get", || ring.get(key.as_str()).is_some());
        round.measure("replicas(key, 3)", || Vec::from_iter(ring.replicas(key.as_str(), 3)).len());
        round.measure("len", || ring.len());
    });
    let per_point =
        Cost::new(Bound::Logarithmic, "points for each node").with_sizes([16, 128, 1_024]);
    let three_nodes = |points: usize| ready(ring_with_points(points as u16, nodes(3)));
    per_point.without_memory_check().check(
        "more replicas than the 3 nodes",
        three_nodes,
        |ring, round| {
            let key = round.number.to_string();
            round.measure("replicas(key, 5)", || {
                Vec::from_iter(ring.replicas(key.as_str(), 5)).len()
            });
        },
    );
}

/// A lookup on the shared ring copies no more than the node that it returns.
#[test]
fn a_shared_lookup_is_a_search() {
    let shared = |count| SharedRing::new(ring_of_size(count));
    PER_NODE.check("lookups of a new key each time", shared, |ring, round| {
        let key = round.number.to_string();
        round.measure("get", || ring.get(key.as_str()));
    });
}

/// Adding a node costs a search for each of its points, however many nodes there are.
#[test]
fn adding_a_node_leaves_the_others_alone() {
    // The rounds themselves add 512 nodes or more, so the later sizes must be far above that.
    let cost = PER_NODE.with_sizes([1, 4_096, 4_096]).without_memory_check();
    cost.check("one node after another is added", ring_of_size, |ring, round| {
        let name = format!("spare-{}", round.number);
        round.measure("add", || ring.add(name));
    });
}

/// A node that has left, or that is added twice, leaves nothing behind.
#[test]
fn memory_follows_the_nodes() {
    let traffic = "a new node comes and goes, and an old one is added again";
    memory_stays_level(traffic, ring_of_size(2), |ring, round| {
        let name = format!("spare-{round}");
        ring.add(name.clone());
        ring.add("node-0".into());
        ring.remove(name.as_str());
    });
    let shared = SharedRing::new(ring_of_size(2));
    memory_stays_level("updates of a shared ring", shared, |ring, _| ring.update(|_| ()));
}
