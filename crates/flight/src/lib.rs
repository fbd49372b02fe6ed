//! A cell on which threads and tasks wait for someone else's result.
//!
//! Whoever holds the [`Flight`] lands it with a value, or drops it. Either way every waiter wakes, so
//! a panic or a cancellation strands nobody.
//!
//! ```
//! use block_on::block_on;
//!
//! let flight = flight::Flight::new();
//! let waiter = flight.wait();
//! flight.land(7);
//! assert_eq!(block_on(waiter), Some(7));
//!
//! let abandoned = flight::Flight::<u32>::new().wait();
//! assert_eq!(block_on(abandoned), None);
//! ```

#![forbid(unsafe_code)]

mod under_way;

pub use under_way::{WorkId, inside, is_inside, run_inside};

use std::collections::BTreeMap;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use checked_sync::{Arc, Mutex, lock};

#[derive(Debug)]
enum State<T> {
    Waiting { wakers: BTreeMap<u64, Waker>, tickets: u64 },
    Ended(Option<T>),
}

/// Work that is under way. A waker may run its task at once, so end a flight outside your own locks.
#[derive(Debug)]
pub struct Flight<T>(Arc<Mutex<State<T>>>);

impl<T> Flight<T> {
    /// A flight with no waiters.
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State::Waiting { wakers: BTreeMap::new(), tickets: 0 })))
    }

    /// A future of the value, or of `None` if the flight is dropped. It is safe to cancel.
    pub fn wait(&self) -> Wait<T> {
        Wait { state: Arc::clone(&self.0), ticket: None }
    }

    /// Gives every waiter a clone of `value`. They clone it under a lock, so prefer an `Arc`.
    pub fn land(self, value: T) {
        self.end(Some(value));
    }

    fn end(&self, value: Option<T>) {
        let mut state = lock(&self.0);
        let State::Waiting { wakers, .. } = &mut *state else { return };
        let wakers = mem::take(wakers);
        *state = State::Ended(value);
        drop(state);
        wakers.into_values().for_each(Waker::wake);
    }
}

impl<T> Default for Flight<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for Flight<T> {
    fn drop(&mut self) {
        self.end(None);
    }
}

/// The future of [`Flight::wait`].
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct Wait<T> {
    state: Arc<Mutex<State<T>>>,
    ticket: Option<u64>,
}

impl<T: Clone> Future for Wait<T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        let Self { state, ticket } = self.get_mut();
        // Kept until the lock is released, since a waker may own a task.
        let _replaced = match &mut *lock(state) {
            State::Ended(value) => {
                *ticket = None;
                return Poll::Ready(value.clone());
            }
            State::Waiting { wakers, tickets } => {
                *tickets += 1;
                wakers.insert(*ticket.get_or_insert(*tickets), context.waker().clone())
            }
        };
        Poll::Pending
    }
}

/// Or waiters that keep giving up on a slow flight would pile up.
impl<T> Drop for Wait<T> {
    fn drop(&mut self) {
        let Some(ticket) = self.ticket else { return };
        let _removed = match &mut *lock(&self.state) {
            State::Waiting { wakers, .. } => wakers.remove(&ticket),
            State::Ended(_) => None,
        };
    }
}
