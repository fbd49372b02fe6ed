//! The blocked filter, merging, estimates and the byte format.

use bloom::{BlockedFilter, BloomFilter, Error, SharedFilter};
use xxhash_rust::xxh3::xxh3_64;

const CLASSIC_V1: &[u8] = include_bytes!("samples/classic-v1.bin");
const BLOCKED_V1: &[u8] = include_bytes!("samples/blocked-v1.bin");

/// Both samples hold "item-0" to "item-49" and the integers -25 to 24. They must load for ever.
#[test]
fn version_1_samples_load_and_are_what_we_write() {
    let strings = || (0..50).map(|number| format!("item-{number}"));
    let mut classic = BloomFilter::with_seed(100, 0.01, 7).unwrap();
    let mut blocked = BlockedFilter::new(100, 0.01).unwrap();
    classic.extend(strings());
    classic.extend(-25..25);
    blocked.extend(strings());
    blocked.extend(-25..25);
    assert_eq!(
        (classic.to_bytes(), blocked.to_bytes()),
        (CLASSIC_V1.to_vec(), BLOCKED_V1.to_vec())
    );
    assert_eq!(BloomFilter::from_bytes(CLASSIC_V1), Ok(classic));
    assert_eq!(BlockedFilter::from_bytes(BLOCKED_V1), Ok(blocked));
}

#[test]
fn any_cut_addition_or_flipped_bit_is_an_error() {
    for sample in [CLASSIC_V1, BLOCKED_V1] {
        let loads = |bytes: &[u8]| {
            BloomFilter::from_bytes(bytes).is_ok() || BlockedFilter::from_bytes(bytes).is_ok()
        };
        assert!(loads(sample) && !loads(&[sample, &[0]].concat()));
        for at in 0..sample.len() * 8 {
            let mut altered = sample.to_vec();
            altered[at / 8] ^= 1 << (at % 8);
            assert!(!loads(&altered) && !loads(&sample[..at / 8]), "at bit {at}");
        }
    }
}

/// One byte of the header is changed, and the checksum is recomputed so that it does not catch
/// that.
#[test]
fn a_forged_header_names_its_fault_and_allocates_nothing() {
    for (at, byte, error) in [
        (0, b'X', Error::NotAFilter),
        (4, 2, Error::UnknownVersion(2)),
        (5, 1, Error::WrongKind),
        (6, 0, Error::Damaged),
        (7, 0xff, Error::Damaged),
        (20, 0xff, Error::Damaged),
    ] {
        let mut forged = CLASSIC_V1[..CLASSIC_V1.len() - 8].to_vec();
        forged[at] = byte;
        forged.extend(xxh3_64(&forged).to_le_bytes());
        let usage = allocation_counter::measure(|| {
            assert_eq!(BloomFilter::from_bytes(&forged), Err(error));
        });
        assert_eq!(usage.bytes_total, 0);
    }
    assert_eq!(BlockedFilter::from_parquet_bitset(&[]), Err(Error::Damaged));
    assert_eq!(BlockedFilter::from_parquet_bitset(&[0; 33]), Err(Error::Damaged));
}

#[test]
fn the_extremes_of_size_and_rate_are_errors_or_load_again() {
    assert_eq!(BloomFilter::new(usize::MAX, 0.01), Err(Error::TooLarge));
    assert_eq!(BlockedFilter::new(usize::MAX, 0.01), Err(Error::TooLarge));
    assert_eq!(BlockedFilter::new(10, f64::NAN), Err(Error::Rate));
    let strictest = BloomFilter::new(1, 1e-30).unwrap();
    assert_eq!(BloomFilter::from_bytes(&strictest.to_bytes()), Ok(strictest));
    assert_eq!(BlockedFilter::new(0, 0.99).unwrap().bits(), 256);
}

#[test]
fn equal_items_are_found_whatever_their_type() {
    let mut filter = BloomFilter::new(10, 1e-9).unwrap();
    filter.extend([7_i32, -7]);
    filter.insert("text");
    assert!(filter.contains(7_u8) && filter.contains(7_usize) && filter.contains(7_u128));
    assert!(
        filter.contains(-7_i64) && filter.contains(-7_i128) && !filter.contains(7 + (1_u128 << 64))
    );
    assert!(filter.contains(b"text") && filter.contains(String::from("text").into_bytes()));
}

#[test]
fn a_merge_is_the_union_or_an_error() {
    let classic = |items: std::ops::Range<u32>| {
        let mut filter = BloomFilter::new(100, 0.01).unwrap();
        filter.extend(items);
        filter
    };
    let mut merged = classic(0..60);
    for other in [BloomFilter::new(200, 0.01), BloomFilter::with_seed(100, 0.01, 1)] {
        assert_eq!(merged.merge(&other.unwrap()), Err(Error::Incompatible));
    }
    merged.merge(&SharedFilter::from(classic(40..100)).snapshot()).unwrap();
    assert_eq!(merged, classic(0..100));
    merged.clear();
    assert_eq!(merged, classic(0..0));

    let [mut left, mut right] = [(); 2].map(|()| BlockedFilter::new(100, 0.01).unwrap());
    assert!(left.insert("a") && right.insert("b") && !right.insert("b"));
    assert_eq!(left.merge(&BlockedFilter::new(200, 0.01).unwrap()), Err(Error::Incompatible));
    left.merge(&right).unwrap();
    right.clear();
    assert!(left.contains("a") && left.contains("b") && !right.contains("b"));
}

#[test]
fn estimates_follow_the_fill() {
    let mut classic = BloomFilter::new(10_000, 0.01).unwrap();
    let mut blocked = BlockedFilter::new(10_000, 0.01).unwrap();
    assert_eq!((classic.estimated_items(), blocked.estimated_rate()), (0.0, 0.0));
    for (items, rates) in [(10_000, 0.009..0.011), (100_000, 0.5..1.0)] {
        classic.extend(0..items);
        blocked.extend(0..items);
        assert!(
            rates.contains(&classic.estimated_rate()) && rates.contains(&blocked.estimated_rate())
        );
        for estimate in [classic.estimated_items(), blocked.estimated_items()] {
            assert!((estimate / f64::from(items) - 1.0).abs() < 0.05, "{estimate} for {items}");
        }
    }
}

#[test]
fn the_blocked_filter_meets_its_rate_with_10_5_bits_and_batches_agree() {
    assert_eq!((BlockedFilter::new(100_000, 0.01).unwrap().bits() + 5_000) / 10_000, 105);
    let items: Vec<_> = (0..220_000).map(|number| format!("item-{number}")).collect();
    for (rate, most) in [(0.01, 2_250), (0.001, 270)] {
        let mut filter = BlockedFilter::new(20_000, rate).unwrap();
        filter.insert_many(&items[..20_000]);
        let found = filter.contains_many(&items);
        assert!(items.iter().map(|item| filter.contains(item)).eq(found.iter().copied()));
        assert!(!found[..20_000].contains(&false));
        assert!(found[20_000..].iter().filter(|found| **found).count() <= most);
    }
}

test_data::test!(
    fn the_blocked_filter_has_parquets_bits() {
        let bitset = &test_data::bytes("vectors/bloom_filter.xxhash.bin")[16..];
        let mut ours = BlockedFilter::from_parquet_bitset(&[0; 32 * 32]).unwrap();
        for row in test_data::table("vectors/bloom_filter.xxhash.tsv") {
            assert_eq!(BlockedFilter::hash(row.get::<String>("value")), row.get::<u64>("xxh64"));
            ours.insert(row.get::<String>("value"));
        }
        assert_eq!(ours.to_parquet_bitset(), bitset);
        assert_eq!(BlockedFilter::from_parquet_bitset(bitset), Ok(ours));
    }
);
