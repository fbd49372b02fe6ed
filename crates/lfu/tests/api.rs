//! Ageing, frequencies, and the public traces.

use lfu::{Lfu, LfuCache};
use proptest::prelude::*;

#[test]
fn a_key_that_was_once_popular_is_evicted_only_with_ageing() {
    for (policy, stays) in [(Lfu::default(), true), (Lfu::ageing(40), false)] {
        let mut cache = LfuCache::with_policy(4, policy);
        cache.extend(std::iter::repeat_n((0, ()), 1_000));
        cache.extend((0..1_000).map(|step| (1 + step % 4, ())));
        assert_eq!(cache.contains(&0), stays);
    }
}

#[derive(Debug, Clone, Copy)]
enum Call {
    Use(u8),
    KeepEven,
    Resize(usize),
    Clear,
}

/// The model is a list of `(key, frequency)`. The calls also make the cache grow and shrink, which
/// moves its entries to other slots.
#[test]
fn frequencies_agree_with_a_model_that_ages() {
    let call = prop_oneof![
        30 => prop_oneof![0..4_u8, 0..40_u8].prop_map(Call::Use),
        1 => Just(Call::KeepEven),
        2 => (1..30_usize).prop_map(Call::Resize),
        1 => Just(Call::Clear),
    ];
    spec_kit::check_random_calls(0..40_usize, call, |period, calls| {
        let mut cache = LfuCache::with_policy(20, Lfu::ageing(period));
        let mut model = Vec::<(u8, u64)>::new();
        let mut uses = 0;
        for &call in calls {
            match call {
                Call::Use(key) => {
                    assert_eq!(*cache.get_or_insert_with(key, || key), key);
                    let known = model.iter().position(|entry| entry.0 == key);
                    let frequency = known.map_or(0, |place| model.remove(place).1) + 1;
                    model.truncate(cache.capacity() - 1);
                    model.insert(
                        model.partition_point(|entry| entry.1 > frequency),
                        (key, frequency),
                    );
                    uses += 1;
                    if uses >= period.max(model.len()) {
                        model.iter_mut().for_each(|entry| entry.1 = (entry.1 / 2).max(1));
                        uses = 0;
                    }
                }
                Call::KeepEven => {
                    cache.retain(|key, _| key % 2 == 0);
                    model.retain(|entry| entry.0 % 2 == 0);
                }
                Call::Resize(capacity) => {
                    cache.resize(capacity);
                    model.truncate(capacity);
                }
                Call::Clear => {
                    cache.clear();
                    model.clear();
                }
            }
            let got = cache.keys().map(|key| (*key, cache.frequency(key).unwrap()));
            assert_eq!(got.collect::<Vec<_>>(), model, "after {call:?}");
        }
    });
}

test_data::test!(
    fn every_trace_gets_the_expected_hits() {
        test_data::check_hits("lfu_hits", |capacity, keys| {
            let mut cache = LfuCache::new(capacity);
            keys.iter().filter(|&&key| cache.put(key, ()) == lfu::Put::Replaced(())).count()
        });
    }
);
