//! What a Bloom filter is.

use bloom::BloomFilter;
use spec_kit::{expect, note};

use crate::traced::{Filter, require_rate, shape, url};

/// A rate of 1% takes about 9.6 bits an item, and 7 probes.
#[test]
fn one_percent_takes_9_6_bits_and_7_probes() {
    let fits = |sizes: &_| matches!(sizes, Ok((958_000..=970_000, 7)));
    _ = shape(100_000, 0.01).satisfies("about 960,000 bits, and 7 probes", fits);
}

/// An item is absent until it is inserted, and `insert` says whether it was new.
#[test]
fn worked_example() {
    let mut filter = Filter::new(1_000, 0.01);
    filter.contains("apple");
    filter.insert("apple");
    filter.contains("apple");
    filter.insert("apple");
    filter.contains("pear");
    spec_kit::assert_transcript!("worked_example");
}

/// There are no false negatives: every item that was inserted is found.
#[test]
fn every_inserted_item_is_found() {
    let mut filter = Filter::new(1_000, 0.01);
    note("insert 1,000 URLs");
    (0..1_000).for_each(|number| _ = filter.0.insert(url(number)));
    expect(
        "URLs found",
        (0..1_000).filter(|number| filter.0.contains(url(*number))).count(),
        1_000,
    );
}

/// At its design size, a filter finds absent items at about the rate that was asked for. That needs
/// an item's probes to fall on different bits, and all of them to be checked.
#[test]
fn absent_items_are_found_at_the_rate() {
    require_rate::<BloomFilter, _>(1_000, 0.01, 5, 20_000, url);
}
