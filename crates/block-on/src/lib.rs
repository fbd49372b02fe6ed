//! Waits for a future on the current thread, so that one waiting mechanism serves threads and tasks.
//!
//! Libraries do this too, but with locks that the model checkers cannot see.
//!
//! ```
//! use std::time::Duration;
//!
//! assert_eq!(block_on::block_on(async { 1 }), 1);
//! assert_eq!(block_on::block_on_for(Duration::ZERO, std::future::pending::<()>()), None);
//! ```

#![forbid(unsafe_code)]

use std::mem;
use std::pin::pin;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use checked_sync::{Arc, Condvar, Mutex, PoisonError, lock};

/// Blocks until `future` is done.
pub fn block_on<F: Future>(future: F) -> F::Output {
    block_on_for(Duration::MAX, future).expect("a wait with no deadline ends only with a result")
}

/// Blocks until `future` is done, or drops it after `timeout` of real time.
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

struct Signal {
    woken: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    /// `None` if the deadline came first.
    fn wait(&self, deadline: Option<Instant>) -> Option<()> {
        let mut woken = lock(&self.woken);
        loop {
            // Before the signal, or a future that keeps waking itself would never time out.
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
