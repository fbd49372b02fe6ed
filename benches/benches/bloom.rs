//! `bloom` beside fastbloom and sbbf-rs-safe, at a rate of 1%, with half of the lookups present.

use benches::input::{self, Key, short};
use benches::{Goal, LEAST, OURS, Suite};
use bloom::{BlockedFilter, BloomFilter, Item, Shape};

const CLASSIC: &str = "BloomFilter::contains";
const INSERT: &str = "BloomFilter::insert";
const BLOCKED: &str = "BlockedFilter::contains";
const BATCH: &str = "BlockedFilter::contains_many";
const LARGE_BATCH: &str = "BlockedFilter::contains_many, 100 M";
const FASTBLOOM: [&str; 2] = ["fastbloom", "fastbloom, our hash"];
const SBBF: &str = "sbbf-rs-safe";
const RATE: f64 = 0.01;
const LARGE: usize = 100_000_000;

fn members<K: Key>(size: usize) -> impl Iterator<Item = K> {
    (0..size as u64).map(K::from_id)
}

/// The 64-bit form of our hash, which is all that fastbloom takes and is quicker than our 128.
fn xxh3(item: impl Item) -> u64 {
    item.with_bytes(xxhash_rust::xxh3::xxh3_64)
}

fn false_positives<K: Key>(
    suite: &mut Suite,
    size: usize,
    contender: &str,
    contains: impl Fn(&K) -> bool,
) {
    let absent = (size as u64..).take(500_000).map(K::from_id);
    let percent = absent.filter(contains).count() as f64 / 5_000.0;
    suite.figure(&format!("false positives in %, {} {}", K::NAME, short(size)), contender, percent);
}

fn classic<K: Key + Item>(suite: &mut Suite, name: &str, size: usize, keys: &[K]) {
    let mut ours = BloomFilter::new(size, RATE).expect("there is memory for it");
    ours.extend(members::<K>(size));
    suite.time([CLASSIC, name, OURS], keys, |key| ours.contains(key));
    // The arithmetic that the stored format fixes, with no read of the bits.
    let shape = Shape::new(size, RATE).expect("the filter was made");
    for case in [CLASSIC, INSERT] {
        suite.time([case, name, LEAST], keys, |key| {
            shape.positions(key.hashes(0)).fold(0, |all, at| all ^ at)
        });
    }
    false_positives(suite, size, OURS, |key: &K| ours.contains(key));
    suite.time([INSERT, name, OURS], keys, |key| ours.insert(key));

    let mut peer = fastbloom::BloomFilter::with_false_pos(RATE).expected_items(size);
    members::<K>(size).for_each(|key| _ = peer.insert_hash(xxh3(key)));
    suite.time([CLASSIC, name, FASTBLOOM[1]], keys, |key| peer.contains_hash(xxh3(key)));
    false_positives(suite, size, FASTBLOOM[0], |key: &K| peer.contains_hash(xxh3(key)));
    suite.time([INSERT, name, FASTBLOOM[1]], keys, |key| peer.insert_hash(xxh3(key)));

    peer.clear();
    members::<K>(size).for_each(|key| _ = peer.insert(&key));
    suite.time([CLASSIC, name, FASTBLOOM[0]], keys, |key| peer.contains(key));
}

/// The peer gets a copy of our bits, and hashes each key as we do.
fn blocked<K: Key + Item>(suite: &mut Suite, name: &str, size: usize, keys: &[K]) {
    let mut ours = BlockedFilter::new(size, RATE).expect("there is memory for it");
    ours.extend(members::<K>(size));
    let peer = sbbf_rs_safe::Filter::from_bytes(&ours.to_parquet_bitset()).expect("whole blocks");
    let theirs = |key: &K| peer.contains_hash(BlockedFilter::hash(key));
    suite.time([BLOCKED, name, OURS], keys, |key| ours.contains(key));
    suite.time([BLOCKED, name, LEAST], keys, |key| BlockedFilter::hash(key));
    suite.time([BLOCKED, name, SBBF], keys, theirs);
    false_positives(suite, size, "blocked", |key: &K| ours.contains(key));

    let (case, mut batches) =
        (if size > LARGE / 2 { LARGE_BATCH } else { BATCH }, keys.chunks(4_096).cycle());
    suite.record([case, name, OURS], 4_096, |bencher| {
        bencher.iter(|| batches.next().map(|batch| ours.contains_many(batch)));
    });
    suite.record([case, name, SBBF], 4_096, |bencher| {
        bencher.iter(|| batches.next().map(|batch| batch.iter().map(theirs).collect::<Vec<_>>()));
    });
}

fn at_sizes<K: Key + Item>(suite: &mut Suite, sizes: &[usize]) {
    for &size in sizes {
        let name = format!("{} {}", K::NAME, short(size));
        let (is_large, size) = (size == LARGE, input::near(size));
        let keys = input::uniform::<K>(size * 2, if is_large { 1 << 22 } else { 1 << 18 });
        if suite.wants(CLASSIC, &name) {
            classic(suite, &name, size, &keys);
        }
        if suite.wants(BLOCKED, &name) {
            blocked(suite, &name, size, &keys);
        }
    }
}

fn main() {
    let mut suite = Suite::new("bloom");
    at_sizes::<u64>(&mut suite, &[10_000, 1_000_000, LARGE]);
    at_sizes::<String>(&mut suite, &[10_000, 1_000_000]);
    suite.compare(CLASSIC, &FASTBLOOM, Some(Goal { floor: 1.0, target: 2.0 }));
    suite.compare(CLASSIC, &FASTBLOOM[..1], None);
    suite.compare(INSERT, &FASTBLOOM, None);
    suite.compare(BLOCKED, &[SBBF], Some(Goal { floor: 0.9, target: 0.9 }));
    suite.compare(BATCH, &[SBBF], None);
    suite.compare(LARGE_BATCH, &[SBBF], Some(Goal { floor: 2.0, target: 4.0 }));
    suite.finish();
}
