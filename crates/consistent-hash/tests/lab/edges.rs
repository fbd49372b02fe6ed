//! Balance, and the cases that an interviewer asks about. Each threshold is at least four standard
//! deviations from what a good hash gives.

use std::collections::HashSet;

use consistent_hash::{Ring, hash};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use spec_kit::{expect, note, require};

use crate::traced::{Traced, keys, owners, ring_of};

const KEYS: usize = 20_000;

/// The mean over 30 clusters, since any one may be lucky. `measure` is given each node's share.
fn mean_over_clusters(names: &[&str], measure: impl Fn(&[f64]) -> f64) -> f64 {
    note(format_args!("30 rings of {names:?}, each under another prefix, with {KEYS} keys"));
    let keys: Vec<_> = keys(KEYS).collect();
    let one = |cluster| {
        let names: Vec<_> = names.iter().map(|name| format!("c{cluster}-{name}")).collect();
        let (ring, mut shares): (Ring<_>, _) = (ring_of(&names), vec![0.0; names.len()]);
        for owner in keys.iter().map(|key| ring.get(key.as_str())) {
            shares[names.iter().position(|name| Some(name) == owner).unwrap()] += 1.0 / KEYS as f64;
        }
        measure(&shares)
    };
    (0..30).map(one).sum::<f64>() / 30.0
}

/// Flipping any one bit of the input flips each bit of the hash about half of the time. A node's
/// labels differ in only a bit or two, so under a hash without this, such as bare FNV-1a, its points
/// bunch up on the ring and the shares are far from even.
#[test]
fn the_hash_has_avalanche() {
    // 1,000 samples have a deviation of 1.6%, so 10% is over six of them.
    let mut rng = StdRng::seed_from_u64(1);
    for (len, bit) in [4, 8, 20].into_iter().flat_map(|len| (0..len * 8).map(move |bit| (len, bit)))
    {
        let mut flips = [0; 64];
        for _ in 0..1_000 {
            let mut input = rng.random::<[u8; 20]>();
            let before = hash(&input[..len]);
            input[bit / 8] ^= 1 << (bit % 8);
            let changed = before ^ hash(&input[..len]);
            (0..64).for_each(|out| flips[out] += changed >> out & 1);
        }
        for (out, flips) in flips.into_iter().enumerate() {
            let got = format_args!("bit {bit} of {len} bytes flips bit {out} in {flips} of 1,000");
            require((400..=600).contains(&flips), "about 500 of 1,000", got);
        }
    }
}

/// The hash uses all of its 64 bits. With only 32, a large ring's points would land on each other.
#[test]
fn the_hash_does_not_collide() {
    // With 64 bits the chance of any collision is 2 in a billion. With 32, ten are expected.
    note("hash 300,000 numbered keys");
    let hashes: HashSet<u64> = keys(300_000).map(|key| hash(key.as_bytes())).collect();
    expect("distinct hashes", hashes.len(), 300_000);
}

/// With the default number of points, the worst of five nodes is under 9.5% from its fair share, on
/// average. The error falls with the square root of the points: 400 are enough, and 100 are not.
#[test]
fn keys_are_spread_evenly() {
    // 400 points give 7.3%, with a deviation of 0.5% over 30 rings.
    let worst =
        |shares: &[f64]| shares.iter().map(|share| (share * 5.0 - 1.0).abs()).fold(0.0, f64::max);
    let mean = mean_over_clusters(&["a", "b", "c", "d", "e"], worst);
    require(mean < 0.095, "under 9.5%", format_args!("{:.1}%", mean * 100.0));
}

/// One name may extend another. Point 10 of "n1" and point 0 of "n11" must not be the same point.
#[test]
fn a_name_that_extends_another_gets_its_own_points() {
    // The deviation over 30 rings is 0.33%.
    let share = mean_over_clusters(&["n1", "n11"], |shares| shares[0]);
    require(
        (share - 0.5).abs() < 0.02,
        "half of the keys each",
        format_args!("{:.1}% for n1", share * 100.0),
    );
}

/// Replicas are distinct nodes, with the owner first. Asking for more than there are gives them all.
#[test]
fn replicas_are_distinct_nodes() {
    for key in keys(30) {
        spec_kit::clear_trace();
        let ring = Traced::of(&["a", "b", "c"]);
        let owner = ring.get(&key).0;
        let distinct = |nodes: &Vec<String>| {
            ["a", "b", "c"].iter().all(|name| nodes.contains(&name.to_string()))
        };
        let all = ring.replicas(&key, 3).satisfies("a, b and c in some order", distinct);
        expect("the first replica", Some(all[0].as_str()), owner);
        ring.replicas(&key, 2).is(&all[..2]);
        ring.replicas(&key, 5).is(all);
    }
}

/// Asking an empty ring for replicas, or asking for none, gives none.
#[test]
fn no_replicas() {
    Traced::of(&[]).replicas("key", 3).satisfies("[]", Vec::is_empty);
    Traced::of(&["a"]).replicas("key", 0).satisfies("[]", Vec::is_empty);
}

/// Two machines must agree on a key's owner without talking. So the hash, and the ring built on it,
/// must be the same in every process: no `RandomState`, address or clock may go into either.
#[test]
fn every_process_agrees() {
    note("hash(b\"key\"), and the owners of 30 keys on a ring of a, b and c");
    spec_kit::same_in_another_process("edges::every_process_agrees", || {
        let ring = ring_of(["a", "b", "c"]);
        let owners: String = owners(&ring, 30).into_iter().flatten().collect();
        format!("{:#018x} {owners}", hash(b"key"))
    });
}
