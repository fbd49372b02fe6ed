//! A ring that can be changed while threads read it, by copy-on-write.
//!
//! A change is made to a copy, which then replaces the original in one step. So a reader sees the
//! ring either before the change or after it, and never has to wait while the points are sorted.

use checked_sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, lock};

use crate::{Ring, Scheme, Xxh3};

/// A [`Ring`] that threads share through `&self`.
///
/// ```
/// let ring = consistent_hash::SharedRing::new(["old"].into_iter().collect());
/// ring.update(|ring| {
///     ring.remove("old");
///     ring.add("new");
/// });
/// assert_eq!(ring.get("key"), Some("new"));
/// ```
#[derive(Debug)]
pub struct SharedRing<N, S = Xxh3> {
    current: RwLock<Arc<Ring<N, S>>>,
    /// Held for the whole of an update. Two updates that copied the same ring would lose one
    /// change.
    update_lock: Mutex<()>,
}

impl<N: AsRef<[u8]> + Clone, S: Scheme + Clone> SharedRing<N, S> {
    /// Shares `ring`.
    pub fn new(ring: Ring<N, S>) -> Self {
        Self { current: RwLock::new(with_table_built(ring)), update_lock: Mutex::new(()) }
    }

    /// A clone of the node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<N> {
        self.read().get(key).cloned()
    }

    /// Returns the current ring, for replicas, reports, or many lookups with no lock. Later updates
    /// do not affect it.
    pub fn snapshot(&self) -> Arc<Ring<N, S>> {
        Arc::clone(&self.read())
    }

    /// Applies `change` atomically: readers see all of it or none. If it panics, the ring is
    /// unchanged. `change` may read this `SharedRing`, but calling `update` from it is a deadlock.
    pub fn update<R>(&self, change: impl FnOnce(&mut Ring<N, S>) -> R) -> R {
        let _only_writer = lock(&self.update_lock);
        // Keeping `old` alive also means that it is freed after the write lock is released, so
        // readers do not wait for that.
        let old = self.snapshot();
        let mut next = Ring::clone(&old);
        let result = change(&mut next);
        let next = with_table_built(next);
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = next;
        result
    }

    fn read(&self) -> RwLockReadGuard<'_, Arc<Ring<N, S>>> {
        self.current.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Builds the ring's table of sorted points now, so that no reader has to.
fn with_table_built<N: AsRef<[u8]>, S: Scheme>(ring: Ring<N, S>) -> Arc<Ring<N, S>> {
    ring.table();
    Arc::new(ring)
}
