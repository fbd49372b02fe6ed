//! Runs a future on the current thread, so that one waiting mechanism serves threads and tasks.
//!
//! Other libraries offer `block_on` too, but they wait on locks that the model checkers cannot see.

use std::mem;
use std::pin::pin;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use crate::backend::{Arc, Condvar, Mutex, PoisonError, lock};

/// Blocks until `future` is done.
///
/// ```
/// assert_eq!(checked_sync::block_on(async { 1 }), 1);
/// ```
pub fn block_on<F: Future>(future: F) -> F::Output {
    block_on_for(Duration::MAX, future).expect("a wait with no deadline ends only with a result")
}

/// Blocks until `future` is done, or drops it after `timeout` of real time.
///
/// ```
/// let never = std::future::pending::<()>();
/// assert_eq!(checked_sync::block_on_for(std::time::Duration::ZERO, never), None);
/// ```
pub fn block_on_for<F: Future>(timeout: Duration, future: F) -> Option<F::Output> {
    let mut future = pin!(future);
    // Most futures are ready at once, and need no signal to be allocated.
    if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        return Some(output);
    }
    let deadline = Instant::now().checked_add(timeout);
    let signal = Arc::new(Signal { woken: Mutex::new(false), changed: Condvar::new() });
    let waker = Waker::from(Arc::clone(&signal));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return Some(output),
            Poll::Pending => signal.wait(deadline)?,
        }
    }
}

/// The waker of a blocked thread: a flag, and a condition variable on which to wait for it.
struct Signal {
    woken: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    /// Blocks until the waker is called. Returns `None` if the deadline comes first.
    fn wait(&self, deadline: Option<Instant>) -> Option<()> {
        let mut woken = lock(&self.woken);
        loop {
            // The deadline is checked before the flag. Otherwise a future that keeps waking itself
            // would never time out.
            let left = match deadline {
                Some(deadline) => Some(deadline.checked_duration_since(Instant::now())?),
                None => None,
            };
            if mem::take(&mut *woken) {
                return Some(());
            }
            woken = match left {
                None => self.changed.wait(woken).unwrap_or_else(PoisonError::into_inner),
                Some(left) => {
                    self.changed.wait_timeout(woken, left).unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        *lock(&self.woken) = true;
        self.changed.notify_one();
    }
}
