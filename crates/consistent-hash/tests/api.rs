//! Weights, reports, bounded loads, the other placements, and placement that must never change.

use std::num::NonZeroU16;

use consistent_hash::{ConfigError, Ketama, Ring, Scheme, Xxh3, hash, jump};

fn keys(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("key-{number}")).collect()
}

fn ring(names: &'static str) -> Ring<&'static str> {
    names.split(' ').collect()
}

/// Users' data is stored by this placement, so it must not change. The expected owners come from a
/// separate program that was written from the docs.
#[test]
fn placement_never_changes() {
    let mut ring = ring("a b c d");
    ring.add_weighted("e", 2).unwrap();
    let owners: String = keys(60).iter().map(|key| *ring.get(key).unwrap()).collect();
    assert_eq!(owners, "eceacedbabbebebbeedebbacbaebaabaeeeeaeeebbecaadeecadceecebdc");
}

#[test]
fn the_table_agrees_with_a_search_of_every_point() {
    for points in [1, 2, 3, 40] {
        let mut ring = Ring::with_points(NonZeroU16::new(points).unwrap());
        ring.extend(["a", "b", "c"]);
        let of = |name: &'static str| {
            Xxh3::points(name.as_bytes(), points.into()).map(move |at| (at >> 24, name))
        };
        let all: Vec<_> = ring.nodes().copied().flat_map(of).collect();
        for key in keys(2_000) {
            let next = all.iter().filter(|point| point.0 >= hash(key.as_bytes()) >> 24).min();
            assert_eq!(ring.get(&key), next.or(all.iter().min()).map(|point| &point.1));
        }
    }
}

#[test]
fn colliding_points_are_settled_by_name_whatever_the_order() {
    struct Crowded;
    impl Scheme for Crowded {
        fn position(key: &[u8]) -> u64 {
            hash(key) | 0xff << 56
        }
        fn points(_: &[u8], count: u32) -> impl Iterator<Item = u64> {
            [u64::MAX, 0xffc << 52, 0xff8 << 52].into_iter().take(count as usize)
        }
    }
    for names in [["a", "b", "c"], ["c", "b", "a"]] {
        let mut ring = Ring::<_, Crowded>::with_scheme(NonZeroU16::new(3).unwrap());
        ring.extend(names);
        assert!(keys(50).iter().all(|key| ring.replicas(key, 9).eq(&["a", "b", "c"])));
        assert_eq!(ring.shares(), [(&"a", 1.0), (&"b", 0.0), (&"c", 0.0)]);
        ring.remove("a");
        assert_eq!(ring.get("key"), Some(&"b"));
    }
}

#[test]
fn by_default_the_worst_of_five_nodes_averages_under_7_4_percent() {
    let worst = |cluster| {
        let ring: Ring<_> = (0..5).map(|node| format!("{cluster}-{node}")).collect();
        ring.shares().iter().map(|(_, share)| (share * 5.0 - 1.0).abs()).fold(0.0, f64::max)
    };
    assert!((0..100).map(worst).sum::<f64>() / 100.0 < 0.074);
}

#[test]
fn a_weight_scales_the_share_and_must_be_in_range() {
    let mut ring = ring("a b");
    assert_eq!((ring.add_weighted("b", 3), ring.add("b")), (Ok(false), false));
    assert!((ring.shares()[1].1 - 0.75).abs() < 0.04);
    for weight in [0, 2_049, u32::MAX] {
        assert_eq!(ring.add_weighted("c", weight), Err(ConfigError::Weight));
    }
}

#[test]
fn a_sixth_node_moves_a_sixth_of_the_keys_and_the_report_names_exactly_those() {
    let before = ring("a b c d e");
    let after = ring("a b c d e f");
    let moves = before.moves_to(&after);
    let moved: f64 = moves.iter().map(|arc| arc.share()).sum();
    assert!((moved - 1.0 / 6.0).abs() < 0.03 && (moved - after.shares()[5].1).abs() < 1e-9);
    for key in keys(2_000) {
        let reported = moves.iter().find(|arc| arc.positions.contains(&before.position(&key)));
        let from = before.get(&key).unwrap();
        let to = after.get(&key).unwrap();
        assert_eq!(reported.map(|arc| (arc.from, arc.to)), (from != to).then_some((from, to)));
    }
    let by_modulo =
        keys(6_000).iter().map(|key| hash(key.as_bytes())).filter(|at| at % 5 != at % 6).count();
    assert!((4_800..5_200).contains(&by_modulo));
}

#[test]
fn bounded_loads_hold_their_cap_and_otherwise_follow_the_ring() {
    let mut ring = Ring::with_points(NonZeroU16::MIN);
    let heaviest = |ring: &Ring<&str>, count, factor| {
        let nodes = ring.assign(&keys(count), factor).unwrap();
        ring.nodes().map(|node| nodes.iter().filter(|other| **other == node).count()).max().unwrap()
    };
    assert_eq!(ring.assign(&keys(1), 1.0), Err(ConfigError::NoNodes));
    ring.extend(["a", "b"]);
    assert_eq!(heaviest(&ring, 5, 1.0), 3);
    ring.extend("c d e f g h i j".split(' '));
    assert_eq!(heaviest(&ring, 100, 1.1), 11);
    let unbounded = ring.assign(&keys(100), f64::MAX).unwrap();
    assert!(keys(100).iter().map(|key| ring.get(key).unwrap()).eq(unbounded));
    for factor in [0.99, f64::NAN, f64::INFINITY] {
        assert_eq!(ring.assign(&keys(1), factor), Err(ConfigError::LoadFactor));
    }
}

#[test]
fn ketama_reads_a_server_as_nginx_does() {
    let first = |name: &str| Ketama::points(name.as_bytes(), 1).next().unwrap();
    for (name, hashed) in [
        ("[::1]:80", "[::1]\x0080"),
        ("[::1]", "[::1]\0"),
        ("cache7", "cache7\0"),
        ("unix:/run/a:1", "/run/a:1\0"),
    ] {
        assert_eq!(first(name), Ketama::position(format!("{hashed}\0\0\0\0").as_bytes()), "{name}");
    }
}

#[test]
fn a_jump_moves_keys_only_to_the_new_bucket() {
    assert_eq!(jump(7, 0), None);
    for (key, buckets) in
        (0..200).flat_map(|key| [1, 2, 9, u32::MAX - 1].map(|buckets| (key, buckets)))
    {
        assert!([jump(key, buckets), Some(buckets)].contains(&jump(key, buckets + 1)));
    }
}

test_data::test!(
    fn ketama_matches_nginx() {
        let mut ring = Ring::ketama();
        (1..=9).for_each(|host| _ = ring.add_weighted(format!("10.0.0.{host}:443"), 100));
        let rows = test_data::text("vectors/nginx-ketama.csv");
        let matches = |(uri, server)| ring.get(uri).is_some_and(|node| node == server);
        assert_eq!(
            rows.lines().filter(|row| row.split_once(',').is_some_and(matches)).count(),
            1_001
        );
    }
);

test_data::test!(
    fn jump_matches_guava() {
        for row in test_data::table("vectors/jump-hash.tsv") {
            assert_eq!(
                jump(row.get("key"), row.get("buckets")),
                Some(row.get("bucket")),
                "{row:?}"
            );
        }
    }
);
