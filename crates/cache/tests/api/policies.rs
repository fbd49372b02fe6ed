//! What the default policy does with workloads of known shapes.

use cache::Policy;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::with_capacity;

/// The hit ratios of the default policy and of LRU, with room for 1,000.
fn hit_ratios(mut key_of: impl FnMut(u64, &mut StdRng) -> u64) -> [f64; 2] {
    [Policy::default(), Policy::Lru].map(|policy| {
        let cache = with_capacity(1_000).policy(policy).build().unwrap();
        let mut rng = StdRng::seed_from_u64(1);
        for key in (0..60_000).map(|number| key_of(number, &mut rng)) {
            _ = cache.get(&key).is_some() || cache.put(key, key);
        }
        cache.statistics().hit_ratio()
    })
}

#[test]
fn it_keeps_part_of_a_loop_that_is_too_long() {
    let [ours, lru] = hit_ratios(|number, _| number % 1_500);
    assert!(ours > 0.6 && lru < 0.01, "{ours} {lru}");
}

#[test]
fn a_scan_does_not_flush_what_is_hot() {
    let [ours, lru] =
        hit_ratios(
            |number, rng| {
                if number / 2_000 % 2 == 0 { rng.random_range(0..700) } else { 1_000 + number }
            },
        );
    assert!(ours > 0.47 && lru < 0.35, "{ours} {lru}");
}

#[test]
fn it_keeps_up_with_lru_where_only_recency_matters() {
    let drifting = hit_ratios(|number, rng| number / 4 + rng.random_range(0..800));
    let phases = hit_ratios(|number, _| number % 800 + number / 6_000 * 1_000);
    let twice_only =
        hit_ratios(|number, rng| 1_000 + number / 2 - number % 2 * rng.random_range(200..400));
    for [ours, lru] in [drifting, phases, twice_only] {
        assert!(ours > lru - 0.03, "{drifting:?} {phases:?} {twice_only:?}");
    }
}

#[test]
fn it_finds_its_way_back_from_lru_when_a_loop_begins() {
    let [ours, lru] = hit_ratios(|number, rng| match number {
        ..20_000 => 10_000 + number / 4 + rng.random_range(0..900),
        _ => number % 1_500,
    });
    assert!(ours > lru + 0.15, "{ours} {lru}");
}

#[test]
fn shards_make_room_for_a_working_set_that_fits_the_whole() {
    let ratios =
        hit_ratios(|number, _| if number < 3_000 { 10_000 + number } else { number % 950 });
    assert!(ratios.iter().all(|&ratio| ratio > 0.88), "{ratios:?}");
}

#[test]
fn one_heavy_hot_entry_stays_among_many_light_ones() {
    let cache = crate::with_max_weight(10_000).build().unwrap();
    (1..10_000).for_each(|key| _ = cache.put(key, 2));
    for key in 10_000..30_000 {
        cache.put(key, 2);
        _ = key % 20 != 0 || cache.get(&0).is_some() || cache.put(0, 1_500);
    }
    assert!(cache.statistics().hit_ratio() > 0.95, "{:?}", cache.statistics());
}
