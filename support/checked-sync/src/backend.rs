//! Chooses whose locks, atomics and threads this build uses: std's, loom's or shuttle's.

#[cfg(groundwork_loom)]
use loom as chosen;
#[cfg(groundwork_shuttle)]
use shuttle as chosen;
#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
use std as chosen;

pub use chosen::sync::{
    Condvar, Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard, atomic, mpsc,
};
pub use chosen::{hint, thread, thread_local};
// These are always std's. No spec depends on the order of changes to a reference count, so a
// checked `Arc` would only add schedules to explore.
pub use std::sync::{Arc, PoisonError, Weak};

/// Whether this build runs under loom or shuttle.
pub const CHECKING: bool = cfg!(any(groundwork_loom, groundwork_shuttle));

/// Takes a lock even if an earlier holder panicked, which `Mutex::lock` reports as poisoning.
///
/// Use it only for data that is consistent at every point where a panic can happen.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
