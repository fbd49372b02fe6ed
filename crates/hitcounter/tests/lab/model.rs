//! Random hits, early and late, against the model in `naive.rs`.

use proptest::prelude::*;

use crate::naive::compare;
use crate::traced::Call;

/// Every count is the number of timestamps that are young enough.
#[test]
fn agrees_with_a_list_of_timestamps() {
    let call = prop_oneof![
        2 => Just(Call::Hit),
        1 => (0..4_u64).prop_map(Call::Add),
        1 => (0..12_u64).prop_map(Call::CountLast),
        2 => Just(Call::Count),
    ];
    let step = prop_oneof![6 => 0..3_i64, 2 => -9..0_i64, 1 => 3..25_i64];
    spec_kit::check_random_calls(1..10_u64, (step, call), |window, calls| {
        let timed = calls.iter().scan(0_u64, |now, &(step, call)| {
            *now = now.saturating_add_signed(step);
            Some((*now, call))
        });
        compare(window, timed);
    });
}
