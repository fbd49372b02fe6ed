//! Random inserts and lookups, against the model in `naive.rs`.

use bloom::BloomFilter;

use crate::naive::compare_on_random_calls;

/// A filter says "maybe" exactly when all of the item's positions, with seed 0, have been set.
#[test]
fn agrees_with_a_set_of_positions() {
    compare_on_random_calls::<BloomFilter>();
}
