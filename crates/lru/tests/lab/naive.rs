//! The model: a cache that is too simple to be wrong.

use std::fmt::Debug;
use std::hash::Hash;

use proptest::prelude::*;

use crate::traced::Cache;
use crate::{Put, RANK_PER_USE};

#[derive(Clone, PartialEq)]
struct Entry<K> {
    key: K,
    value: usize,
    /// The entry with the lowest rank is evicted first.
    rank: u32,
}

/// A list with the next victim last, which every call searches.
#[derive(Clone, PartialEq)]
pub struct Naive<K> {
    entries: Vec<Entry<K>>,
    capacity: usize,
}

impl<K: Copy + PartialEq> Naive<K> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: Vec::new(), capacity }
    }

    pub fn peek(&self, key: K) -> Option<usize> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| entry.value)
    }

    pub fn keys(&self) -> Vec<K> {
        self.entries.iter().map(|entry| entry.key).collect()
    }

    pub fn get(&mut self, key: K) -> Option<usize> {
        let Entry { value, rank, .. } = self.remove(key)?;
        self.insert(key, value, rank + RANK_PER_USE);
        Some(value)
    }

    pub fn put(&mut self, key: K, value: usize) -> Put<K, usize> {
        if let Some(old) = self.remove(key) {
            self.insert(key, value, old.rank + RANK_PER_USE);
            return Put::Replaced(old.value);
        }
        if self.capacity == 0 {
            return Put::Refused(key, value);
        }
        let evicted = if self.entries.len() == self.capacity { self.pop() } else { None };
        self.insert(key, value, 0);
        evicted.map_or(Put::Inserted, |(key, value)| Put::Evicted(key, value))
    }

    pub fn get_or_insert(&mut self, key: K, value: usize) -> usize {
        self.get(key).unwrap_or_else(|| {
            self.put(key, value);
            value
        })
    }

    fn pop(&mut self) -> Option<(K, usize)> {
        self.entries.pop().map(|entry| (entry.key, entry.value))
    }

    fn resize(&mut self, capacity: usize) {
        self.entries.truncate(capacity);
        self.capacity = capacity;
    }

    fn remove(&mut self, key: K) -> Option<Entry<K>> {
        let place = self.entries.iter().position(|entry| entry.key == key)?;
        Some(self.entries.remove(place))
    }

    /// The newest entry goes in front of all others of its rank.
    fn insert(&mut self, key: K, value: usize, rank: u32) {
        let place = self.entries.iter().take_while(|entry| entry.rank > rank).count();
        self.entries.insert(place, Entry { key, value, rank });
    }
}

/// A call on the cache for one thread. Keys are given by number.
#[derive(Debug, Clone, Copy)]
pub enum Call {
    Put(usize),
    Get(usize),
    Peek(usize),
    Contains(usize),
    Remove(usize),
    Pop,
    Resize(usize),
    Len,
    IsEmpty,
    Keys,
}

/// Any call on six keys, where `capacity` chooses the argument of a `resize`.
pub fn any_call(capacity: impl Strategy<Value = usize> + 'static) -> impl Strategy<Value = Call> {
    let key = || 0..6_usize;
    prop_oneof![
        6 => key().prop_map(Call::Put),
        3 => key().prop_map(Call::Get),
        1 => key().prop_map(Call::Peek),
        1 => key().prop_map(Call::Contains),
        2 => key().prop_map(Call::Remove),
        1 => Just(Call::Pop),
        1 => capacity.prop_map(Call::Resize),
        1 => prop_oneof![Just(Call::Len), Just(Call::IsEmpty)],
        2 => Just(Call::Keys),
    ]
}

/// Makes each call on a cache and on the model, and fails where they differ. `key` makes the key
/// that has a number.
pub fn compare<K: Hash + Eq + Copy + Debug>(capacity: usize, calls: &[Call], key: fn(usize) -> K) {
    let mut cache = Cache::new(capacity);
    let mut model = Naive::new(capacity);
    // No two puts store the same value, so an answer from the wrong entry always shows.
    for (value, &call) in (100..).zip(calls) {
        match call {
            Call::Put(n) => cache.put(key(n), value).is(model.put(key(n), value)),
            Call::Get(n) => cache.get(key(n)).is(model.get(key(n))),
            Call::Peek(n) => cache.peek(key(n)).is(model.peek(key(n))),
            Call::Contains(n) => cache.contains(key(n)).is(model.peek(key(n)).is_some()),
            Call::Remove(n) => cache.remove(key(n)).is(model.remove(key(n)).map(|old| old.value)),
            Call::Pop => cache.pop().is(model.pop()),
            Call::Len => cache.len().is(model.entries.len()),
            Call::IsEmpty => cache.is_empty().is(model.entries.is_empty()),
            Call::Keys => cache.keys().is(model.keys()),
            Call::Resize(capacity) => {
                cache.resize(capacity);
                model.resize(capacity);
            }
        }
    }
}
