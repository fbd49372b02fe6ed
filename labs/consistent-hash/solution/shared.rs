//! A ring for many threads, by copy-on-write.
//!
//! A change is made to a copy, which then replaces the original in one step. So readers wait only
//! for that replacement, and never see half of a change.

use checked_sync::{Mutex, RwLock};

use crate::Ring;

/// A ring that threads share through `&self`.
pub struct SharedRing<N> {
    current: RwLock<Ring<N>>,
    /// Held for the whole of an update. Two updates that copied the same ring would lose one
    /// change.
    update_lock: Mutex<()>,
}

impl<N: AsRef<str> + Clone> SharedRing<N> {
    /// Shares `ring`.
    pub fn new(ring: Ring<N>) -> Self {
        Self { current: RwLock::new(ring), update_lock: Mutex::new(()) }
    }

    /// The node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: &str) -> Option<N> {
        self.current.read().unwrap().get(key).cloned()
    }

    /// Applies `change` atomically. Readers are not blocked while it runs, and see the old ring.
    pub fn update(&self, change: impl FnOnce(&mut Ring<N>)) {
        let _only_writer = self.update_lock.lock().unwrap();
        let mut next = self.current.read().unwrap().clone();
        change(&mut next);
        *self.current.write().unwrap() = next;
    }
}
