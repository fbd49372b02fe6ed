//! Random calls, made on the cache and on the model in `naive.rs`.

use std::convert::identity;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::naive::{Call, any_call, compare};

/// Any sequence of calls gets the same answers as a plain list that is kept in order.
#[test]
fn agrees_with_the_model() {
    let check = |capacity, calls: &[Call]| compare(capacity, calls, identity);
    spec_kit::check_random_calls(0..6_usize, any_call(0..6_usize), check);
}

/// Through 5,000 random calls on a larger cache, the index and the order hold the same keys.
#[test]
fn a_long_run_stays_in_step() {
    let mut rng = StdRng::seed_from_u64(7);
    let step = |_| {
        let key = rng.random_range(0..100);
        let call = match rng.random_range(0..100) {
            0..55 => Call::Put(key),
            55..85 => Call::Get(key),
            85..95 => Call::Remove(key),
            95..99 => Call::Pop,
            _ => Call::Resize(rng.random_range(0..60)),
        };
        [call, Call::Keys, Call::Len, Call::Contains(key)]
    };
    compare(40, &(0..5_000).flat_map(step).collect::<Vec<_>>(), identity);
}
