//! The hashers for keys that a stranger may choose.
//!
//! Both are foldhash, with a random seed for each instance so that a stranger cannot prepare keys
//! that collide. Under a model checker the seed is fixed: the checker replays schedules, and a
//! random seed would make each replay take a different path.

use std::hash::{self, BuildHasher};
use std::sync::LazyLock;

use foldhash::{SharedSeed, fast as unmixed, quality as mixed};

use crate::CHECKING;

/// The default hasher. Any group of bits in its hash is fit to choose a shard or a bucket.
#[derive(Debug, Clone)]
pub struct RandomState(mixed::SeedableRandomState);

impl RandomState {
    /// A hasher with a seed of its own.
    ///
    /// The seeds come from std, which asks the operating system. foldhash's own come from addresses
    /// and the time, which are easier to guess, and which the lab harness could not repeat.
    pub fn new() -> Self {
        static SHARED_SEED: LazyLock<SharedSeed> = LazyLock::new(|| SharedSeed::from_u64(random()));
        if CHECKING {
            return Self(mixed::SeedableRandomState::fixed());
        }
        Self(mixed::SeedableRandomState::with_seed(random(), &SHARED_SEED))
    }
}

fn random() -> u64 {
    hash::RandomState::new().hash_one(())
}

impl Default for RandomState {
    fn default() -> Self {
        Self::new()
    }
}

impl BuildHasher for RandomState {
    type Hasher = mixed::FoldHasher<'static>;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        self.0.build_hasher()
    }
}

/// foldhash without its last mixing step. It is only for tables that mix every hash themselves, as
/// the caches do, and saves them from mixing twice.
///
/// It hashes an integer with one multiplication by a random number, so the bits of the hash move by
/// a nearly constant step from one key to the next. Under an unlucky seed, the step in some group of
/// bits is close to zero or to a simple fraction. If those bits choose a shard, long runs of
/// consecutive keys all land in a few shards.
#[cfg(not(any(groundwork_loom, groundwork_shuttle, groundwork_counted)))]
pub type UnmixedState = unmixed::RandomState;
/// foldhash without its last mixing step, with a fixed seed so that schedules and counts of steps repeat.
#[cfg(any(groundwork_loom, groundwork_shuttle, groundwork_counted))]
pub type UnmixedState = unmixed::FixedState;

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use foldhash::SharedSeed;

    use super::mixed;

    /// How many of 1,000 consecutive keys the fullest of 64 shards gets, when the shard is chosen
    /// by the six bits of the hash from `lowest_bit` up.
    fn fullest_shard(hasher: &impl BuildHasher, lowest_bit: u32) -> usize {
        let mut shards = [0; 64];
        for key in 0..1_000_u64 {
            shards[(hasher.hash_one(key) >> lowest_bit) as usize % 64] += 1;
        }
        shards.into_iter().max().unwrap()
    }

    /// A shard expects about 16 keys, and a truly random hash would almost never give one 48.
    #[test]
    fn consecutive_keys_spread_over_shards_under_every_seed() {
        for seed in 0..300 {
            let shared_seed = Box::leak(Box::new(SharedSeed::from_u64(seed)));
            let hasher = mixed::SeedableRandomState::with_seed(seed, shared_seed);
            for lowest_bit in [0, 42, 58] {
                let keys = fullest_shard(&hasher, lowest_bit);
                assert!(keys < 48, "seed {seed}, bits from {lowest_bit}: {keys} keys in one shard");
            }
        }
    }
}
