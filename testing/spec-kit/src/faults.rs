//! Panics that a spec causes on purpose, and a guard against calls that hang.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::report::{fail, fails_quietly};

/// How long a call may take before it counts as hanging. Correct code never waits for this.
const HANG_GUARD: Duration = Duration::from_secs(5);

struct InjectedPanic;

/// Panics on purpose, as a user's closure might. This is not reported as a failure.
pub fn inject_panic() -> ! {
    panic::resume_unwind(Box::new(InjectedPanic))
}

/// Runs `body`, and returns `None` if [`inject_panic`] ended it. Any other panic is passed on.
pub fn catch_injected_panic<T>(body: impl FnOnce() -> T) -> Option<T> {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(value) => Some(value),
        Err(payload) if payload.is::<InjectedPanic>() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// Runs `body`, which is allowed to panic for any reason.
pub fn ignoring_panics(body: impl FnOnce()) {
    fails_quietly(body);
}

/// Runs `body` in a destructor while its thread unwinds from an unrelated panic, as clean-up code does.
pub fn during_unwinding(body: impl FnOnce()) {
    struct OnDrop<F: FnOnce()>(Option<F>);

    impl<F: FnOnce()> Drop for OnDrop<F> {
        fn drop(&mut self) {
            self.0.take().into_iter().for_each(|body| body());
        }
    }

    catch_injected_panic(|| {
        let _guard = OnDrop(Some(body));
        inject_panic()
    });
}

/// Runs `body` on a thread of its own, and fails the spec if it hangs.
pub fn unless_it_hangs<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, result) = mpsc::channel();
    let worker = thread::spawn(move || _ = sender.send(body()));
    match result.recv_timeout(HANG_GUARD) {
        Ok(value) => value,
        Err(RecvTimeoutError::Timeout) => fail("every call returns", "one is still waiting"),
        Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(worker.join().unwrap_err()),
    }
}
