//! Which of a scenario's threads is running, so that the trace can label each call.

use std::cell::Cell;

checked_sync::thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "the checkers' macros take no `const`")]
    static NUMBER: Cell<Option<usize>> = Cell::new(None);
}

/// The number of this thread, from zero. `None` on a thread that no scenario started.
pub(crate) fn get() -> Option<usize> {
    NUMBER.with(Cell::get)
}

pub(crate) fn set(number: usize) {
    NUMBER.with(|current| current.set(Some(number)));
}
