//! One result that many threads or tasks wait for.

use std::collections::BTreeMap;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::backend::{Arc, Mutex, lock};

/// Tells one waiter's waker from the others', so that it can be replaced or removed.
type WaiterId = u64;

#[derive(Debug)]
enum State<T> {
    Pending {
        wakers: BTreeMap<WaiterId, Waker>,
        last_id: WaiterId,
    },
    /// Holds the value, or `None` if the promise was dropped without one.
    Finished(Option<T>),
}

/// The producer's side of a result that is still being computed.
///
/// Its holder either completes it with a value or drops it. Both wake every waiter, so a panic or a
/// cancellation in the producer leaves nobody waiting. A waker may run its task at once, so release
/// your own locks before you complete or drop a promise.
///
/// ```
/// use checked_sync::{Promise, block_on};
///
/// let promise = Promise::new();
/// let waiter = promise.subscribe();
/// promise.complete(7);
/// assert_eq!(block_on(waiter), Some(7));
///
/// let abandoned = Promise::<u32>::new().subscribe();
/// assert_eq!(block_on(abandoned), None);
/// ```
#[derive(Debug)]
pub struct Promise<T>(Arc<Mutex<State<T>>>);

impl<T> Promise<T> {
    /// Creates a promise with no waiters.
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State::Pending { wakers: BTreeMap::new(), last_id: 0 })))
    }

    /// Returns a future that resolves to the value, or to `None` if the promise is dropped. The
    /// future is safe to cancel.
    pub fn subscribe(&self) -> PromiseFuture<T> {
        PromiseFuture { state: Arc::clone(&self.0), id: None }
    }

    /// Gives every waiter a clone of `value`. They clone it under a lock, so prefer an `Arc`.
    pub fn complete(self, value: T) {
        self.finish(Some(value));
    }

    fn finish(&self, value: Option<T>) {
        let mut state = lock(&self.0);
        let State::Pending { wakers, .. } = &mut *state else { return };
        let wakers = mem::take(wakers);
        *state = State::Finished(value);
        drop(state);
        wakers.into_values().for_each(Waker::wake);
    }
}

impl<T> Default for Promise<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        self.finish(None);
    }
}

/// The future that [`Promise::subscribe`] returns.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct PromiseFuture<T> {
    state: Arc<Mutex<State<T>>>,
    /// Set while this future has a waker registered.
    id: Option<WaiterId>,
}

impl<T: Clone> Future for PromiseFuture<T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        let Self { state, id } = self.get_mut();
        // The old waker is dropped only after the lock is released, because dropping a waker can
        // drop a task and so run any code.
        let _old_waker = match &mut *lock(state) {
            State::Finished(value) => {
                *id = None;
                return Poll::Ready(value.clone());
            }
            State::Pending { wakers, last_id } => {
                *last_id += 1;
                wakers.insert(*id.get_or_insert(*last_id), context.waker().clone())
            }
        };
        Poll::Pending
    }
}

/// Removes this waiter's waker. Otherwise the wakers of callers who time out would pile up for as
/// long as the producer runs.
impl<T> Drop for PromiseFuture<T> {
    fn drop(&mut self) {
        let Some(id) = self.id else { return };
        let _old_waker = match &mut *lock(&self.state) {
            State::Pending { wakers, .. } => wakers.remove(&id),
            State::Finished(_) => None,
        };
    }
}
