//! The workloads that every single-threaded cache runs.

use crate::Suite;
use crate::input::{self, Key, short};

/// Entry counts that fit L1, L2, L3 and none of them.
pub const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];

/// A cache under test.
pub trait Contender<K> {
    const NAME: &'static str;

    fn new(capacity: usize) -> Self;
    fn get(&mut self, key: &K) -> Option<u64>;
    fn put(&mut self, key: K, value: u64);
}

/// Each cache spells the same three calls its own way, and these wrappers must cost none of them.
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

/// Keys to ask a cache of some capacity for.
pub struct Workload<K> {
    pub name: String,
    pub capacity: usize,
    pub keys: Vec<K>,
}

impl<K: Key> Workload<K> {
    fn new(shape: &str, capacity: usize, keys: impl FnOnce(usize, usize) -> Vec<K>) -> Self {
        let name = format!("{} {shape} {}", K::NAME, short(capacity));
        let capacity = input::near(capacity);
        // Long enough that a branch predictor cannot learn it, and that a large cache turns over.
        Self { name, capacity, keys: keys(capacity, (capacity * 4).max(1 << 19)) }
    }

    /// Half of the calls miss; nine in ten miss; a skewed mix over ten times the capacity.
    pub fn evicting(capacity: usize) -> [Self; 3] {
        [
            Self::new("half-miss", capacity, |capacity, count| input::uniform(capacity * 2, count)),
            Self::new("mostly-miss", capacity, |capacity, count| {
                input::uniform(capacity * 10, count)
            }),
            Self::new("zipf", capacity, |capacity, count| input::zipf(capacity * 10, count)),
        ]
    }

    /// Every key fits.
    pub fn hitting(capacity: usize) -> [Self; 2] {
        [
            Self::new("uniform", capacity, |capacity, count| input::uniform(capacity, count)),
            Self::new("zipf", capacity, |capacity, count| input::zipf(capacity, count)),
        ]
    }

    /// Times a get on a cache that holds every key.
    pub fn time_hits<C: Contender<K>>(&self, suite: &mut Suite, case: &str) {
        if suite.wants(case, &self.name) {
            let mut cache = C::new(self.capacity);
            (0..self.capacity as u64).for_each(|id| cache.put(K::from_id(id), 1));
            suite.time([case, &self.name, C::NAME], &self.keys, |key| cache.get(key));
        }
    }

    /// Times a get and, on a miss, a put.
    pub fn time<C: Contender<K>>(&self, suite: &mut Suite, case: &str) {
        if suite.wants(case, &self.name) {
            let mut cache = C::new(self.capacity);
            suite
                .time([case, &self.name, C::NAME], &self.keys, |key| get_else_put(&mut cache, key));
        }
    }

    /// Counts the heap that a full cache holds, and what it allocates once full.
    pub fn weigh<C: Contender<K>>(&self, suite: &mut Suite) {
        if !suite.wants("memory", &self.name) {
            return;
        }
        let mut cache = None;
        let replay = |cache: &mut C| self.keys.iter().for_each(|key| _ = get_else_put(cache, key));
        let filling = allocation_counter::measure(|| replay(cache.insert(C::new(self.capacity))));
        let steady = allocation_counter::measure(|| cache.iter_mut().for_each(replay));
        let bytes = (filling.bytes_current + steady.bytes_current) as f64 / self.capacity as f64;
        suite.figure(&format!("bytes an entry, {}", self.name), C::NAME, bytes);
        let allocations = steady.count_total as f64 / self.keys.len() as f64;
        suite.figure(&format!("allocations a call, {}", self.name), C::NAME, allocations);
    }
}

/// The public traces at their middle capacity, if they are at hand.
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
    rows.iter().skip(1).step_by(3).map(workload).collect()
}

#[inline(always)]
fn get_else_put<K: Key>(cache: &mut impl Contender<K>, key: &K) -> u64 {
    cache.get(key).unwrap_or_else(|| {
        cache.put(key.clone(), 1);
        0
    })
}
