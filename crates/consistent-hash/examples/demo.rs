//! How evenly a ring spreads keys, by its number of virtual nodes and by its hash function; and how
//! many keys move when a node joins.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use consistent_hash::{Ring, hash};
use demo_kit::chart;

const CLUSTERS: usize = 10;
const KEYS: usize = 20_000;

fn keys() -> impl Iterator<Item = String> {
    (0..KEYS).map(|key| format!("key-{key}"))
}

fn ring(names: &[String], points: u16) -> Ring<String> {
    let mut ring = Ring::with_points(NonZeroU16::new(points).expect("it is not zero"));
    names.iter().for_each(|name| _ = ring.add(name.clone()));
    ring
}

fn owners(ring: &Ring<String>) -> Vec<Option<String>> {
    keys().map(|key| ring.get(key.as_str()).cloned()).collect()
}

/// The owner of each key on a minimal ring that is built here, so that it can use any hash
/// function.
fn owners_by(hash: fn(&[u8]) -> u64, names: &[String]) -> Vec<Option<String>> {
    let points =
        |name| (0..200).map(move |point| (hash(format!("{name}#{point}").as_bytes()), name));
    let ring: BTreeMap<u64, &String> = names.iter().flat_map(points).collect();
    let owner = |key: String| {
        ring.range(hash(key.as_bytes())..).chain(&ring).next().map(|it| it.1.to_string())
    };
    keys().map(owner).collect()
}

/// FNV-1a with no final mixing step, so similar inputs get similar hashes.
fn bare_fnv_1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |state, byte| {
        (state ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// How far the most uneven of five nodes is from its fair share, in per cent, averaged over several
/// clusters.
fn worst_node(place: impl Fn(&[String]) -> Vec<Option<String>>) -> f64 {
    let worst = |cluster| {
        let names: Vec<_> = (0..5).map(|node| format!("c{cluster}n{node}")).collect();
        let owners = place(&names);
        let share = |name| {
            owners.iter().filter(|owner| owner.as_ref() == Some(name)).count() as f64 / KEYS as f64
        };
        names.iter().map(|name| (share(name) * 500.0 - 100.0).abs()).fold(0.0, f64::max)
    };
    (0..CLUSTERS).map(worst).sum::<f64>() / CLUSTERS as f64
}

fn main() {
    let by_points = [1, 10, 100, 500, 2_000]
        .map(|points| (points, worst_node(|names| owners(&ring(names, points)))));
    chart(
        "How far the worst of 5 nodes is from its share, by virtual nodes per node",
        "%",
        by_points,
    );
    let hashes = [("bare FNV-1a", bare_fnv_1a as fn(&[u8]) -> u64), ("this ring's hash", hash)];
    chart(
        "The same at 200 virtual nodes, by hash",
        "%",
        hashes.map(|(name, hash)| (name, worst_node(|names| owners_by(hash, names)))),
    );

    let names: Vec<_> = (0..6).map(|node| format!("n{node}")).collect();
    let before = owners(&ring(&names[..5], 500));
    let after = owners(&ring(&names, 500));
    let on_the_ring = before.iter().zip(&after).filter(|(before, after)| before != after).count();
    let by_modulo =
        keys().map(|key| hash(key.as_bytes())).filter(|hash| hash % 5 != hash % 6).count();
    let moved = [("hash % nodes", by_modulo), ("ring", on_the_ring)];
    chart(
        "Keys that move when a sixth node joins",
        "%",
        moved.map(|(name, keys)| (name, 100.0 * keys as f64 / KEYS as f64)),
    );
}
