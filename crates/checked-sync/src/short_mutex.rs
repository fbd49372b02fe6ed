//! A lock for a few nanoseconds of work.

#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
use spin::mutex::{SpinMutex as Inner, SpinMutexGuard as Guard};

#[cfg(any(groundwork_loom, groundwork_shuttle))]
use crate::{Mutex as Inner, MutexGuard as Guard};

/// Holds a [`ShortMutex`] until it is dropped.
pub type ShortGuard<'a, T> = Guard<'a, T>;

/// A lock whose waiters poll, so that unlocking is a plain write with nobody to wake. That halves
/// the cost of taking it. A waiter spins, then yields, then sleeps, so a holder that has lost its
/// core gets it back. It is not fair, and a panic does not poison it.
///
/// The checkers cannot see the `spin` crate's lock, so under them this is their own mutex.
#[derive(Debug)]
pub struct ShortMutex<T>(Inner<T>);

impl<T> ShortMutex<T> {
    /// An unlocked lock.
    pub fn new(value: T) -> Self {
        Self(Inner::new(value))
    }
}

#[cfg(not(any(groundwork_loom, groundwork_shuttle)))]
impl<T> ShortMutex<T> {
    /// The lock, if nobody holds it.
    #[inline]
    pub fn try_lock(&self) -> Option<ShortGuard<'_, T>> {
        self.0.try_lock()
    }

    /// Waits for the lock.
    #[inline]
    pub fn lock(&self) -> ShortGuard<'_, T> {
        self.try_lock().unwrap_or_else(|| self.lock_contended())
    }

    #[cold]
    fn lock_contended(&self) -> ShortGuard<'_, T> {
        let mut tries = 0_u32;
        loop {
            match tries {
                0..6 => (0..4 << tries).for_each(|_| std::hint::spin_loop()),
                6..16 => std::thread::yield_now(),
                _ => std::thread::sleep(std::time::Duration::from_micros(50)),
            }
            // A read leaves the holder its cache line, which a failed attempt would take away.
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
impl<T> ShortMutex<T> {
    /// The lock, if nobody holds it.
    pub fn try_lock(&self) -> Option<ShortGuard<'_, T>> {
        self.0.try_lock().ok()
    }

    /// Waits for the lock.
    pub fn lock(&self) -> ShortGuard<'_, T> {
        crate::lock(&self.0)
    }
}
