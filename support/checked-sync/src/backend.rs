//! Chooses whose locks, atomics and threads this build uses: std's, loom's or shuttle's.

#[cfg(groundwork_loom)]
use loom as chosen;
#[cfg(groundwork_shuttle)]
use shuttle as chosen;
#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
use std as chosen;

#[cfg(not(groundwork_loom))]
pub use chosen::sync::Condvar;
pub use chosen::sync::{
    Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard, atomic, mpsc,
};
pub use chosen::{hint, thread, thread_local};
// These are always std's. No spec depends on the order of changes to a reference count, so a
// checked `Arc` would only add schedules to explore.
pub use std::sync::{Arc, PoisonError, Weak};

#[cfg(groundwork_loom)]
pub use crate::loom_condvar::Condvar;

/// Whether this build runs under loom or shuttle.
pub const CHECKING: bool = cfg!(any(groundwork_loom, groundwork_shuttle));

/// Takes a lock even if an earlier holder panicked, which `Mutex::lock` reports as poisoning.
///
/// Use it only for data that is consistent at every point where a panic can happen.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Marks a point at which shuttle may switch threads, although no lock or atomic of its own is used
/// there. In any other build it does nothing.
#[inline]
pub fn allow_switch() {
    #[cfg(groundwork_shuttle)]
    shuttle::thread::sleep(std::time::Duration::ZERO);
}
