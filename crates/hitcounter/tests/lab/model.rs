//! Random hits, early and late, against a list of every timestamp.

use proptest::prelude::*;

use crate::traced::Counter;

#[derive(Debug, Clone, Copy)]
enum Call {
    Add(u64),
    CountLast(u64),
    Count,
}

/// Every count is the number of timestamps that are young enough.
#[test]
fn agrees_with_a_list_of_timestamps() {
    let call = prop_oneof![
        3 => prop_oneof![3 => Just(1), 1 => 0..4_u64].prop_map(Call::Add),
        1 => (0..12_u64).prop_map(Call::CountLast),
        2 => Just(Call::Count),
    ];
    let step = prop_oneof![6 => 0..3_i64, 2 => -9..0_i64, 1 => 3..25_i64];
    spec_kit::agree(1..10_u64, (step, call), |window, calls| {
        let (counter, mut hits, mut now) = (Counter::with(window, []), Vec::new(), 0_u64);
        for &(step, call) in calls {
            now = now.saturating_add_signed(step);
            let read_at = hits.iter().copied().fold(now, u64::max);
            let under = |span: u64| hits.iter().filter(|&&hit| read_at - hit < span).count() as u64;
            match call {
                Call::Count => counter.count(now).is(under(window)),
                Call::CountLast(span) => counter.count_last(now, span).is(under(span.min(window))),
                Call::Add(count) => {
                    counter.add(now, count);
                    hits.extend((0..count).map(|_| now));
                }
            }
        }
    });
}
