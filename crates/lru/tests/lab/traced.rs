//! The caches, wrapped so that each call is added to the trace that a failure shows.

use std::fmt::Debug;
use std::hash::Hash;

use crate::{Put, SharedSubject, Subject};
use spec_kit::{Answer, act, call};

pub struct Cache<K, V>(Subject<K, V>);

impl<K: Hash + Eq + Copy + Debug, V: Copy + Debug + PartialEq> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self(act(format!("new({capacity})"), || Subject::new(capacity)))
    }

    /// A cache into which `entries` were put in turn.
    pub fn with<const N: usize>(capacity: usize, entries: [(K, V); N]) -> Self {
        let mut cache = Self::new(capacity);
        for (key, value) in entries {
            cache.put(key, value).is(Put::Inserted);
        }
        cache
    }

    pub fn put(&mut self, key: K, value: V) -> Answer<Put<K, V>> {
        call(format!("put({key:?}, {value:?})"), || self.0.put(key, value))
    }

    pub fn get(&mut self, key: K) -> Answer<Option<V>> {
        call(format!("get({key:?})"), || self.0.get(&key).copied())
    }

    pub fn peek(&self, key: K) -> Answer<Option<V>> {
        call(format!("peek({key:?})"), || self.0.peek(&key).copied())
    }

    pub fn contains(&self, key: K) -> Answer<bool> {
        call(format!("contains({key:?})"), || self.0.contains(&key))
    }

    pub fn remove(&mut self, key: K) -> Answer<Option<V>> {
        call(format!("remove({key:?})"), || self.0.remove(&key))
    }

    pub fn pop(&mut self) -> Answer<Option<(K, V)>> {
        call("pop()", || self.0.pop())
    }

    pub fn resize(&mut self, capacity: usize) {
        act(format!("resize({capacity})"), || self.0.resize(capacity));
    }

    pub fn len(&self) -> Answer<usize> {
        call("len()", || self.0.len())
    }

    pub fn is_empty(&self) -> Answer<bool> {
        call("is_empty()", || self.0.is_empty())
    }

    /// `keys` may return a `Vec` or an iterator.
    pub fn keys(&self) -> Answer<Vec<K>> {
        call("keys()", || Vec::from_iter(self.0.keys()).into_iter().copied().collect())
    }
}

pub struct Shared<K>(SharedSubject<K, usize>);

impl<K: Hash + Eq + Copy + Debug> Shared<K> {
    pub fn new(capacity: usize) -> Self {
        Self(act(format!("shared: new({capacity})"), || SharedSubject::new(capacity)))
    }

    pub fn put(&self, key: K, value: usize) -> Answer<Put<K, usize>> {
        call(format!("put({key:?}, {value})"), || self.0.put(key, value))
    }

    pub fn get(&self, key: K) -> Answer<Option<usize>> {
        call(format!("get({key:?})"), || self.0.get(&key))
    }

    pub fn get_or_insert(&self, key: K, value: usize) -> Answer<usize> {
        self.get_or_insert_with(key, value, || ())
    }

    /// Calls `on_make` if the cache asks for the value.
    pub fn get_or_insert_with(
        &self,
        key: K,
        value: usize,
        on_make: impl FnOnce(),
    ) -> Answer<usize> {
        let make = || {
            on_make();
            value
        };
        let description = format!("get_or_insert_with({key:?}, || {value})");
        call(description, || self.0.get_or_insert_with(key, make))
    }

    pub fn keys(&self) -> Answer<Vec<K>> {
        call("keys()", || self.0.keys())
    }
}
