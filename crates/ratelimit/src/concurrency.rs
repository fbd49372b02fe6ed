//! A concurrency limiter: a fair counting semaphore (Dijkstra) with a bounded queue of waiters.
//!
//! A released permit is handed straight to the first waiter, and goes back to the pool only when
//! nobody is waiting. So a new caller cannot overtake the queue, and a waiter that is woken always
//! has a permit.

use std::collections::BTreeMap;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use checked_sync::{Arc, Mutex, lock};

use crate::ConfigError;

/// A semaphore: at most a fixed number of callers can hold a [`Permit`] at once. Clones share the
/// same permits.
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
#[doc(alias = "semaphore", alias = "bulkhead")]
pub struct Concurrency(Arc<Mutex<Pool>>);

/// The semaphore's state, which all clones share.
#[derive(Debug)]
struct Pool {
    /// The number of permits that nobody holds. It is zero whenever anyone is waiting.
    free: usize,
    /// The waiters, oldest first. Releasing a permit removes the first one, so a waiter that finds
    /// its ticket gone knows that it has been given a permit.
    waiting: BTreeMap<Ticket, Waker>,
    max_waiting: usize,
    next_ticket: Ticket,
}

/// A waiter's number in order of arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(u64);

/// The reason why a caller got no permit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Busy {
    /// All permits are held, and either the queue is full or the caller asked not to wait.
    #[error("all permits are in use, and there is no room to wait for one")]
    Full,
    /// No permit became free before the timeout.
    #[error("no permit came free before the timeout")]
    TimedOut,
}

impl Concurrency {
    /// Creates a semaphore with `limit` permits and no queue.
    ///
    /// # Errors
    /// If `limit` is zero.
    pub fn new(limit: usize) -> Result<Self, ConfigError> {
        Self::with_queue(limit, 0)
    }

    /// Creates a semaphore with `limit` permits and a first-in, first-out queue of at most
    /// `max_waiting` callers.
    ///
    /// # Errors
    /// If `limit` is zero.
    pub fn with_queue(limit: usize, max_waiting: usize) -> Result<Self, ConfigError> {
        ConfigError::check_range(limit > 0, "a concurrency limit", "at least 1")?;
        let pool =
            Pool { free: limit, waiting: BTreeMap::new(), max_waiting, next_ticket: Ticket(0) };
        Ok(Self(Arc::new(Mutex::new(pool))))
    }

    /// Takes a permit if one is free now, without waiting.
    ///
    /// # Errors
    /// [`Busy::Full`] if no permit is free.
    pub fn try_acquire(&self) -> Result<Permit, Busy> {
        let mut pool = lock(&self.0);
        pool.free = pool.free.checked_sub(1).ok_or(Busy::Full)?;
        Ok(Permit(self.clone()))
    }

    /// Waits for a permit, on any async runtime. The result is [`Busy::Full`] if the queue is full.
    ///
    /// The caller joins the queue in this call, not when the future is first polled. To leave the
    /// queue, for example after a timeout, drop the future.
    pub fn acquire(&self) -> Acquire {
        let mut pool = lock(&self.0);
        let state = if pool.free > 0 {
            pool.free -= 1;
            AcquireState::Ready(Ok(Permit(self.clone())))
        } else if pool.waiting.len() < pool.max_waiting {
            let ticket = pool.next_ticket;
            pool.next_ticket = Ticket(ticket.0 + 1);
            pool.waiting.insert(ticket, Waker::noop().clone());
            AcquireState::Queued(self.clone(), ticket)
        } else {
            AcquireState::Ready(Err(Busy::Full))
        };
        Acquire(state)
    }

    /// Like [`acquire`](Self::acquire), but blocks this thread for at most `timeout`.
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

    /// How many callers are in the queue.
    pub fn waiting(&self) -> usize {
        lock(&self.0).waiting.len()
    }

    /// Hands a permit to the first waiter, or returns it to the pool if nobody is waiting.
    fn release(&self) {
        let mut pool = lock(&self.0);
        match pool.waiting.pop_first() {
            Some((_, waker)) => {
                // Unlock first: a waker may run its task at once, and that task may need this lock.
                drop(pool);
                waker.wake();
            }
            None => pool.free += 1,
        }
    }
}

/// One of a semaphore's permits, which is released when it is dropped. It borrows nothing, so it
/// can move to another task.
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
pub struct Acquire(AcquireState);

/// How far an [`Acquire`] future has got.
#[derive(Debug)]
enum AcquireState {
    /// It joined the queue. If its ticket is no longer there, it has been given a permit.
    Queued(Concurrency, Ticket),
    /// The result was known at once, and the first poll will return it.
    Ready(Result<Permit, Busy>),
    /// The result has been returned.
    Finished,
}

impl Future for Acquire {
    type Output = Result<Permit, Busy>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let AcquireState::Queued(limit, ticket) = &self.0 {
            // Drop the old waker outside the lock. It may own a task that holds a permit, and
            // releasing that permit takes the lock.
            let swap = |waker: &mut Waker| mem::replace(waker, context.waker().clone());
            let old_waker = lock(&limit.0).waiting.get_mut(ticket).map(swap);
            if old_waker.is_some() {
                return Poll::Pending;
            }
        }
        Poll::Ready(match mem::replace(&mut self.0, AcquireState::Finished) {
            AcquireState::Queued(limit, _) => Ok(Permit(limit)),
            AcquireState::Ready(result) => result,
            AcquireState::Finished => panic!("a future was polled after it had finished"),
        })
    }
}

impl Drop for Acquire {
    fn drop(&mut self) {
        if let AcquireState::Queued(limit, ticket) = &self.0 {
            let waker = lock(&limit.0).waiting.remove(ticket);
            // If the ticket is gone, this waiter was given a permit that it never collected. Pass
            // the permit on, or it would be lost.
            if waker.is_none() {
                limit.release();
            }
        }
    }
}
