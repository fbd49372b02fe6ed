//! Random calls, made on the cache and on a model that is too simple to be wrong.

use crate::{Put, RANK_PER_USE};
use proptest::prelude::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::traced::Cache;

#[derive(Debug, Clone, Copy)]
enum Call {
    Put(u8),
    Get(u8),
    Peek(u8),
    Contains(u8),
    Remove(u8),
    Pop,
    Resize(usize),
    Len,
    Keys,
}

/// A list of `(key, value, rank)` with the next victim last, searched on every call.
struct Model {
    entries: Vec<(u8, usize, u32)>,
    capacity: usize,
}

impl Model {
    fn peek(&self, key: u8) -> Option<usize> {
        self.entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    fn remove(&mut self, key: u8) -> Option<(u8, usize, u32)> {
        let place = self.entries.iter().position(|entry| entry.0 == key)?;
        Some(self.entries.remove(place))
    }

    /// The newest goes in front of all others of its rank.
    fn insert(&mut self, key: u8, value: usize, rank: u32) {
        let place = self.entries.iter().take_while(|entry| entry.2 > rank).count();
        self.entries.insert(place, (key, value, rank));
    }

    fn get(&mut self, key: u8) -> Option<usize> {
        let (_, value, rank) = self.remove(key)?;
        self.insert(key, value, rank + RANK_PER_USE);
        Some(value)
    }

    fn pop(&mut self) -> Option<(u8, usize)> {
        self.entries.pop().map(|(key, value, _)| (key, value))
    }

    fn put(&mut self, key: u8, value: usize) -> Put<u8, usize> {
        if let Some((_, old, rank)) = self.remove(key) {
            self.insert(key, value, rank + RANK_PER_USE);
            return Put::Replaced(old);
        }
        if self.capacity == 0 {
            return Put::Refused(key, value);
        }
        let evicted = if self.entries.len() == self.capacity { self.pop() } else { None };
        self.insert(key, value, 0);
        evicted.map_or(Put::Inserted, |(key, value)| Put::Evicted(key, value))
    }
}

fn compare(capacity: usize, calls: &[Call]) {
    let mut cache = Cache::new(capacity);
    let mut model = Model { entries: Vec::new(), capacity };
    // No two puts store the same value, so an answer from the wrong entry always shows.
    for (value, &call) in (100..).zip(calls) {
        match call {
            Call::Put(key) => cache.put(key, value).is(model.put(key, value)),
            Call::Get(key) => cache.get(key).is(model.get(key)),
            Call::Peek(key) => cache.peek(key).is(model.peek(key)),
            Call::Contains(key) => cache.contains(key).is(model.peek(key).is_some()),
            Call::Remove(key) => cache.remove(key).is(model.remove(key).map(|entry| entry.1)),
            Call::Pop => cache.pop().is(model.pop()),
            Call::Len => cache.len().is(model.entries.len()),
            Call::Keys => cache.keys().is(Vec::from_iter(model.entries.iter().map(|e| e.0))),
            Call::Resize(capacity) => {
                cache.resize(capacity);
                model.entries.truncate(capacity);
                model.capacity = capacity;
            }
        }
    }
}

/// Any sequence of calls gets the same answers as a plain list that is kept in order.
#[test]
fn agrees_with_the_model() {
    let key = || 0..6_u8;
    let call = prop_oneof![
        6 => key().prop_map(Call::Put),
        3 => key().prop_map(Call::Get),
        1 => key().prop_map(Call::Peek),
        1 => key().prop_map(Call::Contains),
        2 => key().prop_map(Call::Remove),
        1 => Just(Call::Pop),
        1 => (0..6_usize).prop_map(Call::Resize),
        1 => Just(Call::Len),
        2 => Just(Call::Keys),
    ];
    spec_kit::agree(0..6_usize, call, compare);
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
    compare(40, &(0..5_000).flat_map(step).collect::<Vec<_>>());
}
