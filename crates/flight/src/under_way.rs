//! Which claims' operations this thread is inside of, so that one cannot wait for itself.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;

use crate::Token;

checked_sync::thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "the checkers' macros take no `const`")]
    static INSIDE: RefCell<Vec<Token>> = RefCell::new(Vec::new());
}

pub(crate) fn is_inside(token: Token) -> bool {
    INSIDE.with(|inside| inside.borrow().contains(&token))
}

/// Marks each poll and not the whole wait, since between polls the thread runs other tasks.
pub(crate) async fn inside<F: Future>(token: Token, operation: F) -> F::Output {
    let mut operation = pin!(operation);
    poll_fn(|context| {
        INSIDE.with(|inside| inside.borrow_mut().push(token));
        let _leave = Leave;
        operation.as_mut().poll(context)
    })
    .await
}

struct Leave;

impl Drop for Leave {
    fn drop(&mut self) {
        INSIDE.with(|inside| inside.borrow_mut().pop());
    }
}
