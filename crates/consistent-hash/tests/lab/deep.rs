//! Inputs that the earlier stages do not reach: awkward names, long keys and large rings.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use consistent_hash::{Ring, hash};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{clear_trace, expect, fail, note, require, separators, similar_names};

use crate::traced::{Traced, keys, nodes, owners, replicas, ring_with_points, small_ring_of};

/// Every byte of the input counts, and so do its place and the length.
#[test]
fn the_hash_reads_all_of_its_input() {
    let mut inputs = Vec::new();
    for length in (0..=70).chain([255, 256, 257, 1_100]) {
        inputs.extend([0, b'x', 0xff].map(|byte| vec![byte; length]));
        for (place, byte) in (0..length).flat_map(|place| [(place, b'X'), (place, 0xf8)]) {
            let mut input = vec![b'x'; length];
            input[place] = byte;
            inputs.push(input);
        }
    }
    let mut seen = HashMap::new();
    for input in &inputs {
        if let Some(other) = seen.insert(hash(input), input).filter(|other| *other != input) {
            let [one, other] = [input, other].map(|bytes| bytes.escape_ascii().to_string());
            fail("different hashes", format_args!("one hash for \"{one}\" and \"{other}\""));
        }
    }
}

/// Nodes whose names are nearly the same are different nodes, each with points of its own.
#[test]
fn similar_names_are_different_nodes() {
    let extended = separators()
        .flat_map(|between| [0, 1].map(|point| ["a".into(), format!("a{between}{point}")]));
    let pairs = similar_names().into_iter().chain(extended).chain([["".into(), "0".into()]]);
    for [one, other] in pairs {
        clear_trace();
        note("a ring with 64 points for each node");
        let mut ring = Traced(ring_with_points(64, [""; 0]));
        ring.add(&one).is(true);
        let alone = ring.owners(20);
        ring.add(&other).is(true);
        // Each share is a half, with a standard deviation of 6%.
        let share = ring.owners(200).iter().filter(|owner| owner.as_ref() == Some(&one)).count();
        require((30..=170).contains(&share), format_args!("about 100 for {one:?}"), share);
        ring.remove(&other).is(Some(other));
        expect("owners after the removal", ring.owners(20), alone);
        ring.len().is((1, false));
    }
}

/// Keys that differ only at the start, or only at the end, are spread like any others.
#[test]
fn long_keys_are_spread_too() {
    let ring = ring_with_points(64, ["a", "b"]);
    let padding = "x".repeat(300);
    for (place, [before, after]) in [("start", ["", &padding]), ("end", [&padding, ""])] {
        note(format_args!("200 long keys that differ only at the {place}"));
        let keys = (0..200).map(|number| format!("{before}{number}{after}"));
        let share =
            keys.filter(|key| ring.get(key.as_str()).is_some_and(|node| node == "a")).count();
        require((30..=170).contains(&share), "about 100 for \"a\"", share);
    }
}

/// A node gets the number of points that was asked for, whether that is very few or very many.
#[test]
fn the_number_of_points_is_as_asked() {
    for points in [1, 3] {
        note(format_args!("30 nodes with {points} points each"));
        // Each point has one next point, so a node has at most as many successors as points.
        let ring = ring_with_points(points, nodes(30));
        let mut successors = BTreeMap::<_, BTreeSet<_>>::new();
        for key in keys(2_000) {
            let [owner, second] = <[_; 2]>::try_from(replicas(&ring, &key, 2)).unwrap();
            successors.entry(owner).or_default().insert(second);
        }
        let most = successors.values().map(BTreeSet::len).max();
        expect("the most second replicas that one owner has", most, Some(points.into()));
    }
    for points in [8_192, u16::MAX] {
        clear_trace();
        note(format_args!("2 nodes with {points} points each, and 20,000 keys"));
        // The standard deviation of a share is at most 0.53%.
        let ring = ring_with_points(points, ["a", "b"]);
        let share = owners(&ring, 20_000).iter().filter(|owner| **owner == Some("a")).count();
        require((9_500..=10_500).contains(&share), "about 10,000 for \"a\"", share);
    }
}

#[derive(Debug, Clone, Copy)]
enum Change {
    Add(&'static str),
    Remove(&'static str),
    /// Goes on with a clone, after the original has been changed.
    Clone,
    LookUp,
}

/// Whatever changes came before, each replica is the node that would own the key if the earlier
/// replicas were gone, on a ring that is built afresh.
#[test]
fn every_replica_follows_from_the_set_of_nodes() {
    let name = || select(vec!["", "a", "A", "b", "a1", "a11", "a#1", "é"]);
    let change = prop_oneof![
        5 => name().prop_map(Change::Add),
        3 => name().prop_map(Change::Remove),
        1 => Just(Change::Clone),
        1 => Just(Change::LookUp),
    ];
    spec_kit::check_random_calls(1..=3_u16, change, |points, changes| {
        note(format_args!("a ring with {points} points for each node"));
        let mut ring = Traced(ring_with_points(points, [""; 0]));
        let mut names = BTreeSet::new();
        for (step, change) in changes.iter().chain([&Change::LookUp]).enumerate() {
            match *change {
                Change::Add(name) => ring.add(name).is(names.insert(name)),
                Change::Remove(name) => ring.remove(name).is(names.take(name).map(String::from)),
                Change::Clone => {
                    note("the ring is cloned, and the original gets another node");
                    let clone = ring.0.clone();
                    std::mem::replace(&mut ring.0, clone).add("other".into());
                }
                Change::LookUp => {
                    require_replicas(&ring, &names, points, &format!("key-{}", step % 4));
                }
            }
            ring.len().is((names.len(), names.is_empty()));
        }
    });
}

fn require_replicas(ring: &Traced, names: &BTreeSet<&str>, points: u16, key: &str) {
    let mut left = names.clone();
    let mut expected = Vec::new();
    while let Some(owner) = ring_with_points(points, &left).get(key).filter(|_| !left.is_empty()) {
        require(left.remove(owner.as_str()), "an owner that is on the ring", owner);
        expected.push(owner.clone());
    }
    ring.get(key).is(expected.first().map(String::as_str));
    for count in [1, 3, usize::MAX] {
        ring.replicas(key, count).is(&expected[..count.min(expected.len())]);
    }
}

/// On a ring of many nodes, asking for all of them as replicas gives each one once.
#[test]
fn replicas_can_be_every_one_of_many_nodes() {
    note("300 nodes; the first 20 are removed, and 20 others are added");
    let mut ring = small_ring_of(nodes(300));
    nodes(20).for_each(|name| _ = ring.remove(name.as_str()));
    nodes(320).skip(300).for_each(|name| _ = ring.add(name));
    let expected: BTreeSet<_> = nodes(320).skip(20).collect();
    for key in keys(5) {
        let all = replicas(&ring, &key, 300);
        expect(format_args!("replicas of {key}"), all.len(), 300);
        let missing = expected.difference(&BTreeSet::from_iter(all)).count();
        expect("nodes that are not among them", missing, 0);
    }
}

/// The order in which nodes came and went never matters, even on a ring so full that two points can
/// land on the same position. Use all 64 bits of the hash, and break a tie by name.
#[test]
fn colliding_points_do_not_depend_on_the_order() {
    // With 32-bit positions about 7 points collide, and these lookups meet them about 10 times.
    note("60 nodes with 4,000 points each, added in one order and in the reverse");
    let mut forward = ring_with_points(4_000, nodes(60));
    require_same(&ring_with_points(4_000, nodes(60).rev()), &forward);
    note("40 more nodes, whose names sort first or last, are added to one ring and removed again");
    let before = forward.clone();
    let passing = || (0..40).map(|number| format!("{}-{number}", ["a", "z"][number % 2]));
    passing().for_each(|name| _ = forward.add(name));
    passing().for_each(|name| _ = forward.remove(name.as_str()));
    require_same(&forward, &before);
}

fn require_same(ring: &Ring<String>, expected: &Ring<String>) {
    for key in keys(30_000) {
        let [got, expected] =
            [ring, expected].map(|ring| Vec::from_iter(ring.replicas(key.as_str(), 12)));
        expect(format_args!("replicas({key:?}, 12)"), got, expected);
    }
}
