//! A ring that changes while threads read it.
//!
//! A change is made to a copy, which then takes the original's place in one step. So a reader sees
//! the ring before it or after it, never in between, and never waits while points are sorted.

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
    /// Two changes that copied the same ring would lose one of them.
    changing: Mutex<()>,
}

impl<N: AsRef<[u8]> + Clone, S: Scheme + Clone> SharedRing<N, S> {
    /// Shares `ring`.
    pub fn new(ring: Ring<N, S>) -> Self {
        Self { current: RwLock::new(ready(ring)), changing: Mutex::new(()) }
    }

    /// A clone of the node that owns `key`, unless the ring is empty.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<N> {
        self.read().get(key).cloned()
    }

    /// The ring as it is now, for replicas, reports, or many lookups with no lock.
    pub fn snapshot(&self) -> Arc<Ring<N, S>> {
        Arc::clone(&self.read())
    }

    /// Makes all of `change` as one step. If it panics, nothing changes. It may read this ring, but
    /// must not update it.
    pub fn update<R>(&self, change: impl FnOnce(&mut Ring<N, S>) -> R) -> R {
        let _one_at_a_time = lock(&self.changing);
        // Holding the old ring also keeps it from being freed under the write lock.
        let old = self.snapshot();
        let mut next = Ring::clone(&old);
        let result = change(&mut next);
        let next = ready(next);
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = next;
        result
    }

    fn read(&self) -> RwLockReadGuard<'_, Arc<Ring<N, S>>> {
        self.current.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// With its points sorted, so that no reader has to.
fn ready<N: AsRef<[u8]>, S: Scheme>(ring: Ring<N, S>) -> Arc<Ring<N, S>> {
    ring.table();
    Arc::new(ring)
}
