//! The cases that an interviewer asks about once the basics work.

use bloom::{BloomFilter, Error, Item, Shape};
use spec_kit::{expect, note, require};

use crate::traced::{Filter, require_rate, shape};

/// A rate of 0, of 1 or of NaN is an error, not a panic or an endless filter.
#[test]
fn an_impossible_rate_is_an_error() {
    for rate in [0.0, 1.0, -0.5, f64::NAN] {
        shape(10, rate).is(Err(Error::Rate));
    }
}

/// A filter of over 2^40 bits is an error, found before anything is allocated.
#[test]
fn an_impossible_size_is_an_error() {
    shape(usize::MAX, 1e-30).is(Err(Error::TooLarge));
}

/// However little is asked for, there is at least one bit and one probe.
#[test]
fn there_is_always_a_bit_and_a_probe() {
    for (items, rate) in [(3, 0.99), (0, 0.01)] {
        _ = shape(items, rate)
            .satisfies("at least (1, 1)", |sizes| matches!(sizes, Ok((1.., 1..))));
        let mut filter = Filter::new(items, rate);
        filter.insert("apple").is(true);
        filter.contains("apple").is(true);
    }
}

/// The rate holds for consecutive integers too, and at other sizes.
#[test]
fn the_rate_holds_for_consecutive_integers() {
    require_rate::<BloomFilter, _>(20_000, 0.001, 1, 100_000, |number| number);
    require_rate::<BloomFilter, _>(500, 0.2, 10, 2_000, |number| number);
}

/// A tiny filter meets a tiny rate. `(first + i x second) % bits` alone does not: it has only
/// bits^2 patterns, and when `second` shares a factor with the size, its probes repeat.
#[test]
fn a_tiny_filter_meets_a_tiny_rate() {
    require_rate::<BloomFilter, _>(10, 1e-6, 100, 3_000, |number| number);
}

/// In a filter of more than 2^32 bits, every part is reached. No position passes through a `u32`.
#[test]
fn every_part_of_a_huge_filter_is_reached() {
    note("Shape::new(4,000,000,000, 0.01), and the positions of 1,000 items");
    let shape = Shape::new(4_000_000_000, 0.01).unwrap();
    let positions = |item: u64| Vec::from_iter(shape.positions(item.hashes(0)));
    let all: Vec<u64> = (0..1_000).flat_map(positions).collect();
    expect("positions", all.len(), 1_000 * shape.probes() as usize);
    expect("positions past the end", all.iter().filter(|at| **at >= shape.bits()).count(), 0);
    for part in 0..16 {
        // 437 are expected, with a deviation of 20.
        let reached = all.iter().filter(|at| **at * 16 / shape.bits() == part).count();
        require(reached > 300, format_args!("about 437 in sixteenth {part}"), reached);
    }
}

/// A filter that is filled to ten times its size says "maybe" to most things, but still never "no"
/// to an item that it has.
#[test]
fn an_overfull_filter_errs_only_one_way() {
    let mut filter = Filter::new(100, 0.01);
    note("insert 0 to 999");
    (0..1_000).for_each(|number| _ = filter.0.insert(number));
    expect("found of those", (0..1_000).filter(|number| filter.0.contains(number)).count(), 1_000);
    let others = (1_000..2_000).filter(|number| filter.0.contains(number)).count();
    require(others > 500, "over half of 1,000 others are found", others);
}
