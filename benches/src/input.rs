//! Inputs, generated before any timing starts.

use std::hash::Hash;
use std::sync::LazyLock;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;

/// The seed of every input, which `cargo xtask bench --seed` sets.
pub fn seed() -> u64 {
    std::env::var("GROUNDWORK_BENCH_SEED").map_or(1, |seed| seed.parse().expect("a whole number"))
}

/// 1, or under `--vary` a factor from 0.6 to 1.6 that the seed and `purpose` choose.
fn variation(purpose: u64) -> f64 {
    let varies = std::env::var("GROUNDWORK_BENCH_VARY").is_ok_and(|it| it == "true");
    if varies { StdRng::seed_from_u64(seed() ^ purpose << 32).random_range(0.6..1.6) } else { 1.0 }
}

/// A size near this one, which nothing was tuned to.
pub fn near(size: usize) -> usize {
    ((size as f64 * variation(size as u64)) as usize).max(1)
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
        static PADDING: LazyLock<usize> =
            LazyLock::new(|| ((variation(1) - 1.0).abs() * 60.0) as usize);
        format!("user:{id}:profile{:x<1$}", "", *PADDING)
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
    let ranks =
        Zipf::new(distinct as f64, 0.9 * variation(2).sqrt()).expect("there is at least one key");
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
