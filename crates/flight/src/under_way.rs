//! Which work this thread is inside of, so that it cannot wait for itself.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;

/// Names one piece of work that others may wait for. No two that are under way may have the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WorkId(pub u128);

checked_sync::thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "the checkers' macros take no `const`")]
    static INSIDE: RefCell<Vec<WorkId>> = RefCell::new(Vec::new());
}

/// Whether the caller is being run by [`inside`] or [`run_inside`] for this work. Another thread or
/// task is not.
pub fn is_inside(work: WorkId) -> bool {
    INSIDE.with(|inside| inside.borrow().contains(&work))
}

/// Runs `operation` as this work.
#[inline]
pub fn run_inside<R>(work: WorkId, operation: impl FnOnce() -> R) -> R {
    INSIDE.with(|inside| inside.borrow_mut().push(work));
    let _leave = Leave;
    operation()
}

/// [`run_inside`] for a future.
///
/// It marks each poll and not the whole wait, since between polls the thread runs other tasks.
pub async fn inside<F: Future>(work: WorkId, operation: F) -> F::Output {
    let mut operation = pin!(operation);
    poll_fn(|context| run_inside(work, || operation.as_mut().poll(context))).await
}

struct Leave;

impl Drop for Leave {
    #[inline]
    fn drop(&mut self) {
        INSIDE.with(|inside| inside.borrow_mut().pop());
    }
}
