//! A spin lock with backoff, for critical sections of a few nanoseconds.

#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
use spin::mutex::{SpinMutex as Inner, SpinMutexGuard as Guard};

#[cfg(any(groundwork_loom, groundwork_shuttle))]
use crate::backend::{Mutex as Inner, MutexGuard as Guard};

/// Holds a [`SpinLock`] until it is dropped.
pub type SpinGuard<'a, T> = Guard<'a, T>;

/// A spin lock: waiters poll it, so unlocking is a plain write that wakes nobody. Uncontended, that
/// makes it half as costly as a `Mutex`.
///
/// A waiter backs off: it spins, then yields, then sleeps, so that a holder which was preempted
/// gets to run again. The lock is not fair, and a panic does not poison it.
///
/// The checkers cannot see the `spin` crate's lock, so under them this is their own mutex.
#[derive(Debug)]
pub struct SpinLock<T>(Inner<T>);

impl<T> SpinLock<T> {
    /// Creates an unlocked lock around `value`.
    pub fn new(value: T) -> Self {
        Self(Inner::new(value))
    }
}

#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
impl<T> SpinLock<T> {
    /// Takes the lock if it is free, and otherwise returns `None` without waiting.
    #[inline]
    pub fn try_lock(&self) -> Option<SpinGuard<'_, T>> {
        self.0.try_lock()
    }

    /// Waits for the lock.
    #[inline]
    pub fn lock(&self) -> SpinGuard<'_, T> {
        self.try_lock().unwrap_or_else(|| self.lock_contended())
    }

    #[cold]
    fn lock_contended(&self) -> SpinGuard<'_, T> {
        let mut tries = 0_u32;
        loop {
            match tries {
                0..6 => (0..4 << tries).for_each(|_| std::hint::spin_loop()),
                6..16 => std::thread::yield_now(),
                _ => std::thread::sleep(std::time::Duration::from_micros(50)),
            }
            // Read before trying (test and test-and-set). A failed attempt is a write, which would
            // take the cache line away from the holder.
            if !self.0.is_locked()
                && let Some(guard) = self.try_lock()
            {
                return guard;
            }
            tries = tries.saturating_add(1);
        }
    }
}

#[cfg(any(groundwork_loom, groundwork_shuttle))]
impl<T> SpinLock<T> {
    /// Takes the lock if it is free, and otherwise returns `None` without waiting.
    pub fn try_lock(&self) -> Option<SpinGuard<'_, T>> {
        self.0.try_lock().ok()
    }

    /// Waits for the lock.
    pub fn lock(&self) -> SpinGuard<'_, T> {
        crate::backend::lock(&self.0)
    }
}
