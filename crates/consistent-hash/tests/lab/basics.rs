//! What makes hashing consistent.

use spec_kit::{expect, require};

use crate::traced::Traced;

/// A lone node owns every key, also one that lies past its last point: the ring wraps round.
#[test]
fn a_lone_node_owns_every_key() {
    spec_kit::note("an empty ring, with 8 points for each node");
    let mut ring = Traced(crate::traced::small_ring_of([""; 0]));
    ring.add("a");
    let unowned = ring.owners(2_000).iter().filter(|owner| owner.as_deref() != Some("a")).count();
    expect("keys that \"a\" does not own", unowned, 0);
}

/// When a node joins, some keys move to it, and no key moves anywhere else.
#[test]
fn keys_move_only_to_a_new_node() {
    let mut ring = Traced::of(&["a", "b", "c", "d", "e"]);
    let before = ring.owners(6_000);
    ring.add("f");
    let after = ring.owners(6_000);
    let moved: Vec<_> = before.iter().zip(&after).filter(|(old, new)| old != new).collect();
    let elsewhere = moved.iter().filter(|(_, new)| new.as_deref() != Some("f")).count();
    expect("keys that moved between old nodes", elsewhere, 0);
    require(!moved.is_empty(), "some keys move to \"f\"", "none did");
}

/// When a node leaves, all of its keys move, and no others.
#[test]
fn only_a_removed_nodes_keys_move() {
    let mut ring = Traced::of(&["a", "b", "c"]);
    let before = ring.owners(3_000);
    ring.remove("b");
    let after = ring.owners(3_000);
    let wrong = before
        .iter()
        .zip(&after)
        .filter(|(old, new)| (old != new) != (old.as_deref() == Some("b")));
    expect("keys that moved but were not \"b\"'s, or stayed but were", wrong.count(), 0);
}

/// Nodes join once and leave once, as in this worked example. An empty ring has no owner.
#[test]
fn worked_example() {
    let mut ring = Traced::of(&[]);
    ring.get("key");
    ring.len();
    ring.add("a");
    ring.add("a");
    ring.add("b");
    ring.len();
    ring.remove("a");
    ring.remove("a");
    ring.get("key");
    ring.replicas("key", 3);
    spec_kit::assert_transcript!("worked_example");
}
