//! Inputs, generated before any timing starts.

use std::hash::Hash;
use std::net::Ipv4Addr;
use std::sync::LazyLock;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;

/// The salts that [`variation`] takes for the length of string keys and for the Zipf exponent.
const KEY_LENGTH_SALT: u64 = 1;
const SKEW_SALT: u64 = 2;

/// The seed of every input, which `cargo xtask bench --seed` sets.
pub fn seed() -> u64 {
    std::env::var("GROUNDWORK_BENCH_SEED").map_or(1, |seed| seed.parse().expect("a whole number"))
}

/// A factor by which to scale some property of the inputs. It is 1 unless `--vary` is given, and
/// then it is between 0.6 and 1.6. Each property passes its own `salt`, to get its own factor.
fn variation(salt: u64) -> f64 {
    let is_enabled = std::env::var("GROUNDWORK_BENCH_VARY").is_ok_and(|value| value == "true");
    if !is_enabled {
        return 1.0;
    }
    StdRng::seed_from_u64(seed() ^ (salt << 32)).random_range(0.6..1.6)
}

/// `size` itself, or with `--vary` a random size near it. That shows whether a result holds only at
/// the round sizes for which the code was tuned.
pub fn varied(size: usize) -> usize {
    ((size as f64 * variation(size as u64)) as usize).max(1)
}

/// A type of key that the benchmarks can generate from a numeric id.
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
        /// How many characters `--vary` adds to every key.
        static PADDING: LazyLock<usize> =
            LazyLock::new(|| ((variation(KEY_LENGTH_SALT) - 1.0).abs() * 60.0) as usize);
        format!("user:{id}:profile{:x<1$}", "", *PADDING)
    }
}

/// `count` keys, drawn uniformly from `distinct` possible ones.
pub fn uniform<K: Key>(distinct: usize, count: usize) -> Vec<K> {
    let mut rng = StdRng::seed_from_u64(seed());
    (0..count).map(|_| K::from_id(rng.random_range(0..distinct as u64))).collect()
}

/// `count` keys, drawn from `distinct` possible ones with a Zipf distribution. A few keys are very
/// frequent, as in web traffic.
pub fn zipf<K: Key>(distinct: usize, count: usize) -> Vec<K> {
    let mut rng = StdRng::seed_from_u64(seed());
    let ranks = Zipf::new(distinct as f64, 0.9 * variation(SKEW_SALT).sqrt())
        .expect("there is at least one key");
    (0..count).map(|_| K::from_id(rng.sample(ranks) as u64 - 1)).collect()
}

/// The address of the client with this id, in 198.18.0.0/15, which is reserved for benchmarks.
pub fn client_address(id: u64) -> Ipv4Addr {
    Ipv4Addr::from(Ipv4Addr::new(198, 18, 0, 0).to_bits() + id as u32)
}

/// Formats a size for a label, such as `1 K` or `100 M`.
pub fn format_size(size: usize) -> String {
    match size {
        1_000_000.. => format!("{} M", size / 1_000_000),
        1_000.. => format!("{} K", size / 1_000),
        _ => size.to_string(),
    }
}
