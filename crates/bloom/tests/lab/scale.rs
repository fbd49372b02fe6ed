//! A filter takes one bit of memory for each of its bits, at any size.

use std::collections::HashMap;

use bloom::{BloomFilter, Shape, SharedFilter};
use spec_kit::{call, fail, note, require};

use crate::naive::positions;
use crate::traced::{AnyFilter, Filter, url};

fn require_small<F>(name: &str, new: impl Fn() -> F, insert: impl Fn(&mut F, &str)) {
    let urls: Vec<_> = (0..10_000).map(url).collect();
    let most = urls.iter().map(String::len).sum::<usize>() as i64 / 20;
    note(format_args!("a {name} for 10,000 URLs at 1%, filled"));
    let mut filter = None;
    let usage = allocation_counter::measure(|| {
        let filter = filter.insert(new());
        urls.iter().for_each(|url| insert(filter, url));
    });
    require(usage.bytes_current <= most, format_args!("at most {most} bytes"), usage.bytes_current);
}

/// A filter takes under a twentieth of its URLs' own size. A `bool` is a byte, so pack the bits.
#[test]
fn a_bit_takes_one_bit() {
    let plain = || BloomFilter::new(10_000, 0.01).unwrap();
    require_small("BloomFilter", plain, |filter, url| _ = filter.insert(url));
    let shared = || SharedFilter::new(10_000, 0.01).unwrap();
    require_small("SharedFilter", shared, |filter, url| _ = filter.insert(url));
}

/// A filter of many megabytes gives the same answers as a small one.
#[test]
fn a_large_filter_works_too() {
    let mut filter = Filter::new(10_000_000, 0.01);
    filter.contains("apple").is(false);
    filter.insert("apple").is(true);
    filter.contains("apple").is(true);
}

/// In a filter of more than 2^32 bits, bit 2^32 + n is not bit n. No position passes through a `u32`.
#[test]
#[ignore = "takes 600 MB; the lab runs it"]
fn a_huge_filter_keeps_its_bits_apart() {
    const ITEMS: usize = 3_200_000_000;
    let shape = Shape::new(ITEMS, 0.5).unwrap();
    // At this rate an item has one position. These are two items whose positions are 2^32 apart.
    let mut by_low_bits = HashMap::new();
    let pair = (0..2_000_000_u64).find_map(|item| {
        let position = positions(&shape, item)[0];
        let (other, other_position) = by_low_bits.insert(position as u32, (item, position))?;
        (other_position != position).then_some([other, item])
    });
    let Some(pair) = pair else { fail("positions all over the filter", "none above 2^32") };
    drop(by_low_bits);
    require_apart::<BloomFilter>("BloomFilter", ITEMS, pair);
    require_apart::<SharedFilter>("SharedFilter", ITEMS, pair);
}

fn require_apart<F: AnyFilter>(name: &str, items: usize, [one, other]: [u64; 2]) {
    note(format_args!("a {name} for {items} items at 0.5"));
    let mut filter = F::new(items, 0.5).unwrap();
    for item in [one, other] {
        call(format!("contains({item})"), || filter.contains(item)).is(false);
        call(format!("insert({item})"), || filter.insert(item)).is(true);
        call(format!("contains({item})"), || filter.contains(item)).is(true);
    }
}
