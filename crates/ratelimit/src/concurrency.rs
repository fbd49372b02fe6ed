//! A limit on how many run at once.
//!
//! A permit that is released goes straight to the first waiter, and never back to the pool while
//! anyone waits. So newcomers cannot overtake the queue, and a waiter is never woken for nothing.

use std::collections::BTreeMap;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use checked_sync::{Arc, Mutex, lock};

use crate::ConfigError;

/// Lets at most a fixed number hold a [`Permit`] at once. Its clones share the same permits.
///
/// ```
/// let database = ratelimit::Concurrency::new(1)?;
/// let permit = database.try_acquire()?;
/// assert!(database.try_acquire().is_err());
/// drop(permit);
/// assert!(database.try_acquire().is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Concurrency(Arc<Mutex<Pool>>);

#[derive(Debug)]
struct Pool {
    free: usize,
    /// By ticket, so the first is the oldest. A ticket that is no longer here was given a permit.
    waiting: BTreeMap<Ticket, Waker>,
    max_waiting: usize,
    next_ticket: Ticket,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(u64);

/// Why there is no permit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Busy {
    /// All permits are held, and the caller could not or would not queue.
    #[error("all permits are in use, and there is no room to wait for one")]
    Full,
    /// None came free in time.
    #[error("no permit came free before the timeout")]
    TimedOut,
}

impl Concurrency {
    /// `limit` permits, and no queue.
    ///
    /// # Errors
    /// If `limit` is zero.
    pub fn new(limit: usize) -> Result<Self, ConfigError> {
        Self::with_queue(limit, 0)
    }

    /// `limit` permits, and a first-come, first-served queue of at most `max_waiting`.
    ///
    /// # Errors
    /// If `limit` is zero.
    pub fn with_queue(limit: usize, max_waiting: usize) -> Result<Self, ConfigError> {
        ConfigError::unless(limit > 0, "a concurrency limit", "at least 1")?;
        let pool =
            Pool { free: limit, waiting: BTreeMap::new(), max_waiting, next_ticket: Ticket(0) };
        Ok(Self(Arc::new(Mutex::new(pool))))
    }

    /// A permit, if one is free now.
    ///
    /// # Errors
    /// [`Busy::Full`] if none is.
    pub fn try_acquire(&self) -> Result<Permit, Busy> {
        let mut pool = lock(&self.0);
        pool.free = pool.free.checked_sub(1).ok_or(Busy::Full)?;
        Ok(Permit(self.clone()))
    }

    /// A permit, when its turn comes, on any async runtime; or [`Busy::Full`] if the queue is full.
    /// The place in the queue is taken by this call. To give it up, as at a timeout, drop the future.
    pub fn acquire(&self) -> Acquire {
        let mut pool = lock(&self.0);
        let place = if pool.free > 0 {
            pool.free -= 1;
            Place::Settled(Ok(Permit(self.clone())))
        } else if pool.waiting.len() < pool.max_waiting {
            let ticket = pool.next_ticket;
            pool.next_ticket = Ticket(ticket.0 + 1);
            pool.waiting.insert(ticket, Waker::noop().clone());
            Place::Queued(self.clone(), ticket)
        } else {
            Place::Settled(Err(Busy::Full))
        };
        Acquire(place)
    }

    /// [`acquire`](Self::acquire), blocking this thread for at most `timeout`.
    ///
    /// # Errors
    /// If the queue is full, or the time runs out.
    pub fn acquire_blocking(&self, timeout: Duration) -> Result<Permit, Busy> {
        checked_sync::block_on_for(timeout, self.acquire()).unwrap_or(Err(Busy::TimedOut))
    }

    /// How many permits are free.
    pub fn available(&self) -> usize {
        lock(&self.0).free
    }

    /// How many are in the queue.
    pub fn waiting(&self) -> usize {
        lock(&self.0).waiting.len()
    }

    fn release(&self) {
        let mut pool = lock(&self.0);
        match pool.waiting.pop_first() {
            Some((_, waker)) => {
                // A waker may run its task at once, and that task may want this lock.
                drop(pool);
                waker.wake();
            }
            None => pool.free += 1,
        }
    }
}

/// The right to run, until it is dropped. It borrows nothing, so it can move to another task.
#[derive(Debug)]
#[must_use = "a permit is released as soon as it is dropped"]
pub struct Permit(Concurrency);

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.release();
    }
}

/// The future of [`Concurrency::acquire`].
#[derive(Debug)]
#[must_use = "a place in the queue is given up as soon as it is dropped"]
pub struct Acquire(Place);

#[derive(Debug)]
enum Place {
    Queued(Concurrency, Ticket),
    Settled(Result<Permit, Busy>),
    Taken,
}

impl Future for Acquire {
    type Output = Result<Permit, Busy>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let Place::Queued(limit, ticket) = &self.0 {
            // The old waker is dropped outside the lock: it may own a task that holds a permit.
            let swap = |waker: &mut Waker| mem::replace(waker, context.waker().clone());
            let old_waker = lock(&limit.0).waiting.get_mut(ticket).map(swap);
            if old_waker.is_some() {
                return Poll::Pending;
            }
        }
        Poll::Ready(match mem::replace(&mut self.0, Place::Taken) {
            Place::Queued(limit, _) => Ok(Permit(limit)),
            Place::Settled(result) => result,
            Place::Taken => panic!("a future was polled after it had finished"),
        })
    }
}

impl Drop for Acquire {
    fn drop(&mut self) {
        if let Place::Queued(limit, ticket) = &self.0 {
            let waker = lock(&limit.0).waiting.remove(ticket);
            // It was given a permit that it never collected, which must go on to the next.
            if waker.is_none() {
                limit.release();
            }
        }
    }
}
