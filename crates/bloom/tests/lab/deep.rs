//! Sizes, rates and hashes that the earlier stages do not reach.

use std::collections::HashSet;
use std::f64::consts::LN_2;

use bloom::{BloomFilter, Error, Shape};
use spec_kit::{call, clear_trace, expect, note, require};

use crate::naive::{compare_while_overfilling, positions};
use crate::traced::{require_errors_of_shape, require_rate, shape};

/// The fewest bits that can hold `items` at `rate`.
fn least_bits(items: usize, rate: f64) -> f64 {
    -(items as f64) * rate.ln() / (LN_2 * LN_2)
}

/// At every size and rate, the shape has close to the fewest bits, and enough probes to meet the rate.
#[test]
fn every_shape_is_close_to_the_best() {
    for items in [1, 10, 1_000, 123_457, 3_000_000_000, 5_000_000_000] {
        for rate in [0.5, 0.3, 0.05, 1e-3, 1e-7, 1e-12, 1e-20, 1e-30] {
            clear_trace();
            let (bits, probes) = shape(items, rate).satisfies("a shape", Result::is_ok).unwrap();
            let least = least_bits(items, rate);
            let is_close = (least * 0.99 - 1.0..=least * 1.02 + 512.0).contains(&(bits as f64));
            require(is_close, format_args!("about {least:.0} bits"), bits);
            let probes = f64::from(probes);
            let real_rate = (1.0 - (-probes * items as f64 / bits as f64).exp()).powf(probes);
            require(
                real_rate <= rate * 1.2,
                format_args!("bits and probes that give a rate of about {rate:e}"),
                format_args!("{real_rate:e}"),
            );
        }
    }
}

/// The limits are exactly those that the starter states, and a filter passes their errors on.
#[test]
fn the_limits_are_exact() {
    for rate in [9e-31, f64::MIN_POSITIVE, 1.5, f64::INFINITY, f64::NEG_INFINITY] {
        shape(10, rate).is(Err(Error::Rate));
    }
    _ = shape(10, 0.999_999).satisfies("a shape", Result::is_ok);
    let most_items = (1_u64 << 40) as f64 / least_bits(1, 0.01);
    _ = shape((most_items * 0.97) as usize, 0.01).satisfies("a shape", Result::is_ok);
    for (items, rate) in [((most_items * 1.02) as usize, 0.01), (usize::MAX, 0.5), (1 << 63, 0.99)]
    {
        shape(items, rate).is(Err(Error::TooLarge));
    }
    require_errors_of_shape::<BloomFilter>();
}

/// Any two hashes give one position for each probe, and each is below `bits()`.
#[test]
fn positions_are_in_range_for_any_hashes() {
    let extremes = [0, 1, 1 << 32, 1 << 63, u64::MAX - 1, u64::MAX];
    for (items, rate) in [(0, 0.5), (1, 0.99), (3, 1e-30), (1_000, 0.01), (1 << 36, 0.01)] {
        let shape = Shape::new(items, rate).unwrap();
        for hashes in extremes.into_iter().flat_map(|first| extremes.map(|second| [first, second]))
        {
            clear_trace();
            let description = format!("Shape::new({items}, {rate:?}).positions({hashes:?})");
            let fits = |all: &Vec<u64>| {
                all.len() == shape.probes() as usize && all.iter().all(|at| *at < shape.bits())
            };
            let expected = format!("{} positions below {}", shape.probes(), shape.bits());
            call(description, || Vec::from_iter(shape.positions(hashes))).satisfies(expected, fits);
        }
    }
}

/// Different items get different positions. If only 32 bits of the hashes count, items collide so
/// often that no large filter can meet a small rate.
#[test]
fn positions_use_more_than_32_bits_of_the_hashes() {
    // With 32 bits, ten of these are expected to collide.
    note("Shape::new(1,000,000,000, 0.1), and the positions of 300,000 items");
    let shape = Shape::new(1_000_000_000, 0.1).unwrap();
    let distinct: HashSet<_> = (0..300_000_u64).map(|item| positions(&shape, item)).collect();
    expect("items whose positions no earlier item has", distinct.len(), 300_000);

    // About 1 of these is expected to repeat, and 130 if only 2^32 positions can occur.
    note("Shape::new(100,000,000,000, 0.01), and the positions of 150,000 items");
    let shape = Shape::new(100_000_000_000, 0.01).unwrap();
    let mut all: Vec<_> = (0..150_000_u64).flat_map(|item| positions(&shape, item)).collect();
    all.sort_unstable();
    let repeats = all.windows(2).filter(|pair| pair[0] == pair[1]).count();
    require(repeats < 12, "about 1 position that occurs twice", repeats);
}

/// The rate holds where an item has many probes, and where the bits are close to a power of two.
#[test]
fn the_rate_holds_in_other_shapes() {
    require_rate::<BloomFilter, _>(20, 1e-15, 20, 2_000, |number| number);
    require_rate::<BloomFilter, _>(427, 0.01, 10, 5_000, |number| number);
    require_rate::<BloomFilter, _>(53, 1e-4, 40, 5_000, |number| number);
}

/// A filter gives the model's answers at any rate, and however full it is.
#[test]
fn agrees_with_a_set_of_positions_when_overfull() {
    compare_while_overfilling::<BloomFilter>();
}
