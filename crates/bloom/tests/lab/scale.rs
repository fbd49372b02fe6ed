//! The whole point is the memory.

use bloom::{BloomFilter, SharedFilter};
use spec_kit::{note, require};

use crate::traced::{Filter, url};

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
