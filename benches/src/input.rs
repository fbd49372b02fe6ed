//! Inputs, generated before any timing starts.

use std::hash::Hash;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;

/// The seed of every input, which `cargo xtask bench --seed` sets.
pub fn seed() -> u64 {
    std::env::var("GROUNDWORK_BENCH_SEED").map_or(1, |seed| seed.parse().expect("a whole number"))
}

/// A type of key that a number can stand for.
pub trait Key: Hash + Eq + Ord + Clone + Send + Sync + 'static {
    const NAME: &'static str;

    fn from_id(id: u64) -> Self;
}

impl Key for u64 {
    const NAME: &'static str = "u64";

    fn from_id(id: u64) -> Self {
        id
    }
}

impl Key for String {
    const NAME: &'static str = "string";

    fn from_id(id: u64) -> Self {
        format!("user:{id}:profile")
    }
}

/// `count` keys, each of `distinct` being as likely as any other.
pub fn uniform<K: Key>(distinct: usize, count: usize) -> Vec<K> {
    let mut rng = StdRng::seed_from_u64(seed());
    (0..count).map(|_| K::from_id(rng.random_range(0..distinct as u64))).collect()
}

/// `count` keys out of `distinct`, a few of them hot, as in web traffic.
pub fn zipf<K: Key>(distinct: usize, count: usize) -> Vec<K> {
    let mut rng = StdRng::seed_from_u64(seed());
    let ranks = Zipf::new(distinct as f64, 0.9).expect("there is at least one key");
    (0..count).map(|_| K::from_id(rng.sample(ranks) as u64 - 1)).collect()
}

/// A size as people say it: 1 K, 100 M.
pub fn short(size: usize) -> String {
    match size {
        1_000_000.. => format!("{} M", size / 1_000_000),
        1_000.. => format!("{} K", size / 1_000),
        _ => size.to_string(),
    }
}
