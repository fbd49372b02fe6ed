//! Compares `consistent-hash` with hashring and pingora-ketama, all with 160 virtual nodes per
//! node.

use std::hash::BuildHasher;
use std::net::SocketAddr;
use std::num::NonZeroU16;

use benches::{Goal, LOWER_BOUND, OURS, Suite, input};
use consistent_hash::{Ring, SharedRing};
use hashring::HashRing;
use pingora_ketama::{Bucket, Continuum};

// The names of the cases, each of which is a row of the report.
const GET: &str = "Ring::get";
const KETAMA: &str = "Ring::get, ketama";
const SHARED: &str = "SharedRing::get";
const BUILD: &str = "building a ring";

// The names of the other contenders.
const PINGORA: &str = "pingora-ketama";
const HASHRING: &str = "hashring";
const HASHRING_FAST: &str = "hashring, a fast hasher";

/// How many points on the ring each node has.
const VIRTUAL_NODES: u16 = 160;

fn ours(names: &[String]) -> Ring<&str> {
    let mut ring = Ring::with_points(NonZeroU16::new(VIRTUAL_NODES).expect("it is not zero"));
    ring.extend(names.iter().map(String::as_str));
    ring.get("the first lookup sorts the points");
    ring
}

fn hashring<S: BuildHasher>(names: &[String], hasher: S) -> HashRing<(&str, u16), S> {
    let mut ring = HashRing::with_hasher(hasher);
    let points =
        names.iter().flat_map(|name| (0..VIRTUAL_NODES).map(move |point| (name.as_str(), point)));
    ring.batch_add(points.collect());
    ring
}

fn pingora(names: &[String]) -> Continuum {
    let address = |name: &String| name.parse::<SocketAddr>().expect("each name is an address");
    Continuum::new(&names.iter().map(|name| Bucket::new(address(name), 1)).collect::<Vec<_>>())
}

/// Times a lookup on each kind of ring. `key_length` labels the workload.
fn lookups(suite: &mut Suite, names: &[String], key_length: &str, keys: &[String]) {
    let name = format!("{} nodes, {key_length} keys", names.len());
    suite.time([GET, &name, LOWER_BOUND], keys, |key| consistent_hash::hash(key.as_bytes()));
    let ring = ours(names);
    suite.time([GET, &name, OURS], keys, |key| ring.get(key).copied());
    let peer = hashring(names, hashring::DefaultHashBuilder);
    suite.time([GET, &name, HASHRING], keys, |key| peer.get(key).map(|point| point.0));
    // hashring is not given our hash, XXH3, because through the `Hasher` trait that is slower than
    // its default. foldhash is the fastest hasher that it can take.
    let peer = hashring(names, foldhash::fast::FixedState::default());
    suite.time([GET, &name, HASHRING_FAST], keys, |key| peer.get(key).map(|point| point.0));
    let peer = pingora(names);
    for case in [GET, KETAMA, SHARED] {
        suite.time([case, &name, PINGORA], keys, |key| peer.node(key.as_bytes()));
    }
    let shared = SharedRing::new(ring);
    suite.time([SHARED, &name, OURS], keys, |key| shared.get(key));
    let mut ring = Ring::ketama();
    ring.extend(names.iter().map(String::as_str));
    suite.time([KETAMA, &name, OURS], keys, |key| ring.get(key).copied());
}

/// Times building a ring, and reports its memory, both per virtual node.
fn building(suite: &mut Suite, names: &[String]) {
    let name = format!("{} nodes", names.len());
    let points = names.len() * usize::from(VIRTUAL_NODES);
    suite.record([BUILD, &name, OURS], points, |bencher| bencher.iter(|| ours(names)));
    suite.record([BUILD, &name, PINGORA], points, |bencher| bencher.iter(|| pingora(names)));

    // The rings must outlive the measurement, which counts the bytes that are still allocated.
    let mut our_ring = None;
    let mut peer_ring = None;
    let figure = format!("bytes per point, {name}");
    let bytes = allocation_counter::measure(|| our_ring = Some(ours(names))).bytes_current;
    suite.add_figure(&figure, OURS, bytes as f64 / points as f64);
    let bytes = allocation_counter::measure(|| peer_ring = Some(pingora(names))).bytes_current;
    suite.add_figure(&figure, PINGORA, bytes as f64 / points as f64);
}

fn main() {
    let mut suite = Suite::new("consistent-hash");
    let numbers = input::uniform::<u64>(100_000_000, 1 << 16);
    let short: Vec<_> = numbers.iter().map(u64::to_string).collect();
    let long: Vec<_> =
        numbers.iter().map(|number| format!("/images/products/{number}/large.jpg")).collect();
    for nodes in [5, 100, 1_000].map(input::varied) {
        let names: Vec<_> =
            (0..nodes).map(|node| format!("10.0.{}.{}:443", node / 250, node % 250)).collect();
        lookups(&mut suite, &names, "short", &short);
        lookups(&mut suite, &names, "long", &long);
        building(&mut suite, &names);
    }
    suite.compare(GET, &[HASHRING, HASHRING_FAST, PINGORA], Some(Goal { floor: 2.0, target: 5.0 }));
    suite.compare(GET, &[HASHRING], None);
    suite.compare(GET, &[PINGORA], None);
    for case in [KETAMA, SHARED, BUILD] {
        suite.compare(case, &[PINGORA], None);
    }
    suite.finish();
}
