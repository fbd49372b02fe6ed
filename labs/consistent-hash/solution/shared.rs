//! The ring, for many threads.
//!
//! A change is made to a copy, which then takes the original's place in one step.

use checked_sync::{Mutex, RwLock};

use crate::Ring;

/// A ring that threads share through `&self`.
pub struct SharedRing<N> {
    current: RwLock<Ring<N>>,
    /// Two changes that copied the same ring would lose one of them.
    changing: Mutex<()>,
}

impl<N: AsRef<str> + Clone> SharedRing<N> {
    /// Shares `ring`.
    pub fn new(ring: Ring<N>) -> Self {
        Self { current: RwLock::new(ring), changing: Mutex::new(()) }
    }

    /// The node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: &str) -> Option<N> {
        self.current.read().unwrap().get(key).cloned()
    }

    /// Makes all of `change` as one step. Readers go on meanwhile, and see the ring as it was.
    pub fn update(&self, change: impl FnOnce(&mut Ring<N>)) {
        let _one_at_a_time = self.changing.lock().unwrap();
        let mut next = self.current.read().unwrap().clone();
        change(&mut next);
        *self.current.write().unwrap() = next;
    }
}
