//! Records which operations the current thread is running.
//!
//! A loader that asks for its own key would wait for itself for ever. With this record, the caller
//! can detect that and return an error.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;

/// Identifies an operation that others may wait for. Two that run at once must have different ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OperationId(pub u128);

crate::backend::thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "the checkers' macros take no `const`")]
    static RUNNING: RefCell<Vec<OperationId>> = RefCell::new(Vec::new());
}

/// Whether the caller is nested inside operation `id`. It is `false` on any other thread or task,
/// even one that the operation started.
pub fn is_inside(id: OperationId) -> bool {
    RUNNING.with(|running| running.borrow().contains(&id))
}

/// Runs `operation`, during which [`is_inside`] is `true` for `id`.
#[inline]
pub fn run_inside<R>(id: OperationId, operation: impl FnOnce() -> R) -> R {
    RUNNING.with(|running| running.borrow_mut().push(id));
    let _guard = PopOnDrop;
    operation()
}

/// Does what [`run_inside`] does, for a future.
///
/// The id is recorded during each poll only, because between polls the thread runs other tasks.
pub async fn run_inside_async<F: Future>(id: OperationId, operation: F) -> F::Output {
    let mut operation = pin!(operation);
    poll_fn(|context| run_inside(id, || operation.as_mut().poll(context))).await
}

/// Removes the newest id when the operation returns or panics.
struct PopOnDrop;

impl Drop for PopOnDrop {
    #[inline]
    fn drop(&mut self) {
        RUNNING.with(|running| running.borrow_mut().pop());
    }
}
