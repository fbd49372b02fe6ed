//! The workloads that the cache benchmarks share, and a common interface to single-threaded caches.

use crate::Suite;
use crate::input::{self, Key, format_size};

/// Capacities at which a cache fits in the CPU's L1, L2 and L3 caches, and in none of them.
pub const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];

/// A cache under test.
pub trait Contender<K> {
    const NAME: &'static str;

    fn new(capacity: usize) -> Self;
    fn get(&mut self, key: &K) -> Option<u64>;
    fn put(&mut self, key: K, value: u64);
}

/// Defines `$wrapper`, which implements [`Contender`] for the type `$cache`. `$new` makes a cache
/// from a capacity, and `$put` is the name of its method for inserting.
///
/// The methods are always inlined, so that the wrapper adds no cost to any contender.
#[macro_export]
macro_rules! contender {
    ($wrapper:ident, $name:expr, $cache:ty, $new:expr, $put:ident) => {
        struct $wrapper<K: $crate::input::Key>($cache);

        impl<K: $crate::input::Key> $crate::caches::Contender<K> for $wrapper<K> {
            const NAME: &'static str = $name;

            fn new(capacity: usize) -> Self {
                Self($new(capacity))
            }

            #[inline(always)]
            fn get(&mut self, key: &K) -> Option<u64> {
                self.0.get(key).map(|value| *value)
            }

            #[inline(always)]
            fn put(&mut self, key: K, value: u64) {
                self.0.$put(key, value);
            }
        }
    };
}

/// A cache capacity, and the sequence of keys to request from a cache of that capacity.
pub struct Workload<K> {
    pub name: String,
    pub capacity: usize,
    pub keys: Vec<K>,
}

impl<K: Key> Workload<K> {
    /// A workload whose keys `generate` draws from `key_space` times as many as the cache holds.
    fn new(
        label: &str,
        capacity: usize,
        key_space: usize,
        generate: fn(usize, usize) -> Vec<K>,
    ) -> Self {
        let name = format!("{} {label} {}", K::NAME, format_size(capacity));
        let capacity = input::varied(capacity);
        // The sequence is too long for a branch predictor to learn, and long enough to replace the
        // contents of a large cache.
        let count = (capacity * 4).max(1 << 19);
        Self { name, capacity, keys: generate(capacity * key_space, count) }
    }

    /// Three workloads that cause evictions. In the first half of the requests miss, in the second
    /// nine in ten miss, and the third is skewed toward a few hot keys.
    pub fn evicting(capacity: usize) -> [Self; 3] {
        [
            Self::new("half-miss", capacity, 2, input::uniform),
            Self::new("mostly-miss", capacity, 10, input::uniform),
            Self::new("zipf", capacity, 10, input::zipf),
        ]
    }

    /// Two workloads in which all the keys fit in the cache, one uniform and one skewed.
    pub fn hitting(capacity: usize) -> [Self; 2] {
        [
            Self::new("uniform", capacity, 1, input::uniform),
            Self::new("zipf", capacity, 1, input::zipf),
        ]
    }

    /// Times a get on a cache that holds every key.
    pub fn time_hits<C: Contender<K>>(&self, suite: &mut Suite, case: &str) {
        if suite.is_selected(case, &self.name) {
            let mut cache = C::new(self.capacity);
            (0..self.capacity as u64).for_each(|id| cache.put(K::from_id(id), 1));
            suite.time([case, &self.name, C::NAME], &self.keys, |key| cache.get(key));
        }
    }

    /// Times a get and, on a miss, a put.
    pub fn time<C: Contender<K>>(&self, suite: &mut Suite, case: &str) {
        if suite.is_selected(case, &self.name) {
            let mut cache = C::new(self.capacity);
            suite
                .time([case, &self.name, C::NAME], &self.keys, |key| get_else_put(&mut cache, key));
        }
    }

    /// Reports the heap bytes per entry of a full cache, and its allocations per call once it is
    /// full.
    pub fn measure_memory<C: Contender<K>>(&self, suite: &mut Suite) {
        if !suite.is_selected("memory", &self.name) {
            return;
        }
        let mut cache = None;
        let replay = |cache: &mut C| self.keys.iter().for_each(|key| _ = get_else_put(cache, key));
        let filling = allocation_counter::measure(|| replay(cache.insert(C::new(self.capacity))));
        let steady = allocation_counter::measure(|| cache.iter_mut().for_each(replay));
        let bytes = (filling.bytes_current + steady.bytes_current) as f64 / self.capacity as f64;
        suite.add_figure(&format!("bytes per entry, {}", self.name), C::NAME, bytes);
        let allocations = steady.count_total as f64 / self.keys.len() as f64;
        suite.add_figure(&format!("allocations per call, {}", self.name), C::NAME, allocations);
    }
}

/// One workload for each public cache trace, or none if the test data is not available.
pub fn traces() -> Vec<Workload<u64>> {
    if !test_data::AVAILABLE {
        return Vec::new();
    }
    let rows = test_data::table("traces/expected.tsv");
    let workload = |row: &test_data::Row| Workload {
        name: row.get("trace"),
        capacity: row.get("capacity"),
        keys: test_data::trace(&row.get::<String>("trace")),
    };
    // The table has three capacities for each trace, and this takes the middle one.
    rows.iter().skip(1).step_by(3).map(workload).collect()
}

/// Gets `key`, and puts it on a miss. It is always inlined, so that the timed loop is the same for
/// every contender, whatever the size of its code.
#[inline(always)]
fn get_else_put<K: Key>(cache: &mut impl Contender<K>, key: &K) -> u64 {
    cache.get(key).unwrap_or_else(|| {
        cache.put(key.clone(), 1);
        0
    })
}
