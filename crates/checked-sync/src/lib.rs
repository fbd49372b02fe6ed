//! Locks and atomics that a model checker can see.
//!
//! In an ordinary build these are `std::sync`'s own types. Built with `--cfg groundwork_loom` or
//! `--cfg groundwork_shuttle`, they are that checker's, which hands it every point at which
//! threads can interleave. A lock taken straight from `std` is invisible to both.
//!
//! ```
//! use checked_sync::Mutex;
//!
//! let count = Mutex::new(0);
//! *count.lock().unwrap() += 1;
//! assert_eq!(*checked_sync::lock(&count), 1);
//! ```

#![forbid(unsafe_code)]

mod short_mutex;

pub use short_mutex::{ShortGuard, ShortMutex};

#[cfg(groundwork_loom)]
use loom as backend;
#[cfg(groundwork_shuttle)]
use shuttle as backend;
#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
use std as backend;

pub use backend::sync::{
    Condvar, Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard, atomic, mpsc,
};
pub use backend::{hint, thread, thread_local};
// A reference count orders nothing that a spec looks at, so checking it would only add schedules.
pub use std::sync::{Arc, PoisonError, Weak};

/// A fast hasher with a random seed for each instance, so that a stranger cannot prepare keys
/// that collide. A checker replays schedules, so there the seed is fixed.
#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
pub type RandomState = foldhash::fast::RandomState;
/// A checker replays schedules, and a random seed would silently make each replay differ.
#[cfg(any(groundwork_loom, groundwork_shuttle))]
pub type RandomState = foldhash::fast::FixedState;

/// Whether this build runs under loom or shuttle.
pub const CHECKING: bool = cfg!(any(groundwork_loom, groundwork_shuttle));

/// Takes a lock even if an earlier holder panicked.
///
/// For data that is whole at every point where a user's code runs, and so may panic.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
