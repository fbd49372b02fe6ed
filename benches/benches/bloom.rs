//! Compares `bloom` with fastbloom and sbbf-rs-safe. The filters have a false positive rate of 1%,
//! and half of the keys that are looked up are present.

use benches::input::{self, Key, format_size};
use benches::{Goal, LOWER_BOUND, OURS, Suite};
use bloom::{BlockedFilter, BloomFilter, Item, Shape};

// The names of the cases, each of which is a row of the report.
const CLASSIC: &str = "BloomFilter::contains";
const INSERT: &str = "BloomFilter::insert";
const BLOCKED: &str = "BlockedFilter::contains";
const BATCH: &str = "BlockedFilter::contains_many";
const LARGE_BATCH: &str = "BlockedFilter::contains_many, 100 M";

// The names of the other contenders.
const FASTBLOOM: &str = "fastbloom";
const FASTBLOOM_OUR_HASH: &str = "fastbloom, our hash";
const SBBF: &str = "sbbf-rs-safe";

const FALSE_POSITIVE_RATE: f64 = 0.01;
/// A number of items at which a filter is far larger than the CPU's caches.
const LARGE: usize = 100_000_000;
/// How many keys one call of `contains_many` looks up.
const BATCH_LEN: usize = 4_096;

/// The keys that a filter of `size` items is filled with.
fn members<K: Key>(size: usize) -> impl Iterator<Item = K> {
    (0..size as u64).map(K::from_id)
}

/// The 64-bit form of the hash that `bloom` uses. fastbloom accepts only 64 bits, and this form is
/// faster than our 128-bit one, so the comparison does not favour us.
fn xxh3(item: impl Item) -> u64 {
    item.with_bytes(xxhash_rust::xxh3::xxh3_64)
}

/// Reports the measured false positive rate, on keys that were never inserted.
fn false_positives<K: Key>(
    suite: &mut Suite,
    size: usize,
    contender: &str,
    contains: impl Fn(&K) -> bool,
) {
    let trials = 500_000;
    let absent = (size as u64..).take(trials).map(K::from_id);
    let percent = 100.0 * absent.filter(contains).count() as f64 / trials as f64;
    suite.add_figure(
        &format!("false positives in %, {} {}", K::NAME, format_size(size)),
        contender,
        percent,
    );
}

/// Times the classic filter against fastbloom, both with our hash and with its own.
fn classic<K: Key + Item>(suite: &mut Suite, name: &str, size: usize, keys: &[K]) {
    let mut ours = BloomFilter::new(size, FALSE_POSITIVE_RATE).expect("there is memory for it");
    ours.extend(members::<K>(size));
    suite.time([CLASSIC, name, OURS], keys, |key| ours.contains(key));
    // The lower bound computes the bit positions, which the stored format dictates, and reads no
    // bits.
    let shape = Shape::new(size, FALSE_POSITIVE_RATE).expect("the filter was made");
    for case in [CLASSIC, INSERT] {
        suite.time([case, name, LOWER_BOUND], keys, |key| {
            shape.positions(key.hashes(0)).fold(0, |combined, position| combined ^ position)
        });
    }
    false_positives(suite, size, OURS, |key: &K| ours.contains(key));
    suite.time([INSERT, name, OURS], keys, |key| ours.insert(key));

    let mut peer = fastbloom::BloomFilter::with_false_pos(FALSE_POSITIVE_RATE).expected_items(size);
    members::<K>(size).for_each(|key| _ = peer.insert_hash(xxh3(key)));
    suite.time([CLASSIC, name, FASTBLOOM_OUR_HASH], keys, |key| peer.contains_hash(xxh3(key)));
    false_positives(suite, size, FASTBLOOM, |key: &K| peer.contains_hash(xxh3(key)));
    suite.time([INSERT, name, FASTBLOOM_OUR_HASH], keys, |key| peer.insert_hash(xxh3(key)));

    peer.clear();
    members::<K>(size).for_each(|key| _ = peer.insert(&key));
    suite.time([CLASSIC, name, FASTBLOOM], keys, |key| peer.contains(key));
}

/// Times the split-block filter against sbbf-rs-safe, which gets a copy of our bits and our hash.
fn blocked<K: Key + Item>(suite: &mut Suite, name: &str, size: usize, keys: &[K]) {
    let mut ours = BlockedFilter::new(size, FALSE_POSITIVE_RATE).expect("there is memory for it");
    ours.extend(members::<K>(size));
    let peer = sbbf_rs_safe::Filter::from_bytes(&ours.to_parquet_bitset()).expect("whole blocks");
    let theirs = |key: &K| peer.contains_hash(BlockedFilter::hash(key));
    suite.time([BLOCKED, name, OURS], keys, |key| ours.contains(key));
    suite.time([BLOCKED, name, LOWER_BOUND], keys, |key| BlockedFilter::hash(key));
    suite.time([BLOCKED, name, SBBF], keys, theirs);
    false_positives(suite, size, "blocked", |key: &K| ours.contains(key));

    let case = if size > LARGE / 2 { LARGE_BATCH } else { BATCH };
    let mut batches = keys.chunks(BATCH_LEN).cycle();
    suite.record([case, name, OURS], BATCH_LEN, |bencher| {
        bencher.iter(|| batches.next().map(|batch| ours.contains_many(batch)));
    });
    suite.record([case, name, SBBF], BATCH_LEN, |bencher| {
        bencher.iter(|| batches.next().map(|batch| batch.iter().map(theirs).collect::<Vec<_>>()));
    });
}

fn at_sizes<K: Key + Item>(suite: &mut Suite, sizes: &[usize]) {
    for &size in sizes {
        let name = format!("{} {}", K::NAME, format_size(size));
        let is_large = size == LARGE;
        let size = input::varied(size);
        let keys = input::uniform::<K>(size * 2, if is_large { 1 << 22 } else { 1 << 18 });
        if suite.is_selected(CLASSIC, &name) {
            classic(suite, &name, size, &keys);
        }
        if suite.is_selected(BLOCKED, &name) {
            blocked(suite, &name, size, &keys);
        }
    }
}

fn main() {
    let mut suite = Suite::new("bloom");
    at_sizes::<u64>(&mut suite, &[10_000, 1_000_000, LARGE]);
    at_sizes::<String>(&mut suite, &[10_000, 1_000_000]);
    suite.compare(
        CLASSIC,
        &[FASTBLOOM, FASTBLOOM_OUR_HASH],
        Some(Goal { floor: 1.0, target: 2.0 }),
    );
    suite.compare(CLASSIC, &[FASTBLOOM], None);
    suite.compare(INSERT, &[FASTBLOOM, FASTBLOOM_OUR_HASH], None);
    suite.compare(BLOCKED, &[SBBF], Some(Goal { floor: 0.9, target: 0.9 }));
    suite.compare(BATCH, &[SBBF], None);
    suite.compare(LARGE_BATCH, &[SBBF], Some(Goal { floor: 2.0, target: 4.0 }));
    suite.finish();
}
