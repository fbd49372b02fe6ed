//! Loading a missing key once, however many callers want it.
//!
//! The first caller to miss leaves a note, under the same lock as its lookup, and the others wait for
//! the note to go. A put or an invalidation takes it away, which tells the loader that its value is stale.

use std::collections::HashMap;
use std::hash::Hash;

use checked_sync::{Arc, Condvar, Mutex, RandomState};

use crate::LoadError;

/// Tells a load from a later one of the same key.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ticket(u64);

struct State<K, V> {
    values: HashMap<K, V, RandomState>,
    loading: HashMap<K, Ticket, RandomState>,
    tickets: u64,
}

/// A map that loads what it lacks. Threads share it through `&self`.
pub struct Cache<K, V> {
    state: Mutex<State<K, V>>,
    /// Signalled whenever a note goes.
    ended: Condvar,
}

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    /// An empty cache.
    pub fn unbounded() -> Self {
        let state = State { values: HashMap::default(), loading: HashMap::default(), tickets: 0 };
        Self { state: Mutex::new(state), ended: Condvar::new() }
    }

    /// The value of `key`, if it has one.
    pub fn get(&self, key: &K) -> Option<V> {
        self.state.lock().unwrap().values.get(key).cloned()
    }

    /// Stores a value.
    pub fn put(&self, key: K, value: V) {
        let mut state = self.state.lock().unwrap();
        self.call_off(&mut state, &key);
        state.values.insert(key, value);
    }

    /// Removes `key`, and tells whether it had a value.
    pub fn invalidate(&self, key: &K) -> bool {
        let mut state = self.state.lock().unwrap();
        self.call_off(&mut state, key);
        state.values.remove(key).is_some()
    }

    /// The value of `key`, from `loader` if it has none. After a failure, one waiter tries its own.
    pub fn get_or_load<E>(
        &self,
        key: K,
        loader: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, LoadError<E>> {
        let mut state = self.state.lock().unwrap();
        while state.loading.contains_key(&key) {
            state = self.ended.wait(state).unwrap();
        }
        if let Some(value) = state.values.get(&key) {
            return Ok(value.clone());
        }
        state.tickets += 1;
        let ticket = Ticket(state.tickets);
        state.loading.insert(key.clone(), ticket);
        drop(state);

        let mut load = Load { cache: self, key, ticket, value: None };
        let result = loader();
        load.value = result.as_ref().ok().cloned();
        result.map_err(|error| LoadError::Failed(Arc::new(error)))
    }

    fn call_off(&self, state: &mut State<K, V>, key: &K) {
        if state.loading.remove(key).is_some() {
            self.ended.notify_all();
        }
    }
}

/// Ends the load when it is dropped, which happens even if the loader panics.
struct Load<'a, K: Hash + Eq + Clone, V: Clone> {
    cache: &'a Cache<K, V>,
    key: K,
    ticket: Ticket,
    value: Option<V>,
}

impl<K: Hash + Eq + Clone, V: Clone> Drop for Load<'_, K, V> {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock().unwrap();
        if state.loading.get(&self.key) == Some(&self.ticket) {
            self.cache.call_off(&mut state, &self.key);
            state.values.extend(self.value.take().map(|value| (self.key.clone(), value)));
        }
    }
}
