//! Single flight: loading a missing key once, however many callers want it.
//!
//! The first caller to miss marks the key as in flight, under the same lock as its lookup. Other
//! callers wait until that marker is removed. A put or an invalidation also removes the marker,
//! which tells the loader that its value is stale and must not be stored.

use std::collections::HashMap;
use std::hash::Hash;

use checked_sync::{Arc, Condvar, Mutex, RandomState};

use crate::LoadError;

/// Distinguishes a load from a later load of the same key.
#[derive(Clone, Copy, PartialEq, Eq)]
struct LoadId(u64);

struct State<K, V> {
    values: HashMap<K, V, RandomState>,
    /// A marker for each key that is being loaded.
    in_flight: HashMap<K, LoadId, RandomState>,
    /// The number of loads so far, from which each gets its id.
    loads_started: u64,
}

/// A cache that loads missing keys. Threads share it through `&self`.
pub struct Cache<K, V> {
    state: Mutex<State<K, V>>,
    /// Signalled whenever an in-flight marker is removed.
    load_ended: Condvar,
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    /// An empty cache.
    pub fn unbounded() -> Self {
        let state =
            State { values: HashMap::default(), in_flight: HashMap::default(), loads_started: 0 };
        Self { state: Mutex::new(state), load_ended: Condvar::new() }
    }

    /// The value of `key`, if it has one.
    pub fn get(&self, key: &K) -> Option<V> {
        self.state.lock().unwrap().values.get(key).cloned()
    }

    /// Stores a value.
    pub fn put(&self, key: K, value: V) {
        let mut state = self.state.lock().unwrap();
        self.end_load(&mut state, &key);
        state.values.insert(key, value);
    }

    /// Removes `key`, and returns whether it had a value.
    pub fn invalidate(&self, key: &K) -> bool {
        let mut state = self.state.lock().unwrap();
        self.end_load(&mut state, key);
        state.values.remove(key).is_some()
    }

    /// The value of `key`, from `loader` if it has none. While another caller loads it, this waits.
    /// If that load fails, one of the waiters runs its own loader.
    pub fn get_or_load<E>(
        &self,
        key: K,
        loader: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, LoadError<E>> {
        let mut state = self.state.lock().unwrap();
        while state.in_flight.contains_key(&key) {
            state = self.load_ended.wait(state).unwrap();
        }
        if let Some(value) = state.values.get(&key) {
            return Ok(value.clone());
        }
        state.loads_started += 1;
        let id = LoadId(state.loads_started);
        state.in_flight.insert(key.clone(), id);
        drop(state);

        let mut guard = LoadGuard { cache: self, key, id, value: None };
        let result = loader();
        guard.value = result.as_ref().ok().cloned();
        result.map_err(|error| LoadError::Failed(Arc::new(error)))
    }

    /// Removes the key's in-flight marker, if it has one, and wakes the waiters. A loader that is
    /// still running will then not store its value.
    fn end_load(&self, state: &mut State<K, V>, key: &K) {
        if state.in_flight.remove(key).is_some() {
            self.load_ended.notify_all();
        }
    }
}

/// Ends the load when it is dropped, which happens even if the loader panics.
struct LoadGuard<'a, K: Hash + Eq + Clone, V: Clone> {
    cache: &'a Cache<K, V>,
    key: K,
    id: LoadId,
    /// The value to store. It stays `None` if the loader fails or panics.
    value: Option<V>,
}

impl<K: Hash + Eq + Clone, V: Clone> Drop for LoadGuard<'_, K, V> {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock().unwrap();
        // If the marker is gone, or belongs to a later load, this load was cancelled.
        if state.in_flight.get(&self.key) == Some(&self.id) {
            self.cache.end_load(&mut state, &self.key);
            if let Some(value) = self.value.take() {
                state.values.insert(self.key.clone(), value);
            }
        }
    }
}
