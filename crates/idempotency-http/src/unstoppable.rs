//! Work that goes on when its client has gone.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use tokio::runtime::Handle;

/// A future that becomes a task if it is dropped before its end.
///
/// A server drops a request's future when the client disconnects. That would stop a handler half way,
/// and the retry would do the first half again. To spawn only then keeps the usual case cheap.
pub(crate) struct Unstoppable<T: Send + 'static>(Option<BoxFuture<'static, T>>);

impl<T: Send> Unstoppable<T> {
    pub(crate) fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self(Some(Box::pin(work)))
    }
}

impl<T: Send> Future for Unstoppable<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        // Taken out, so that work which panics is not spawned.
        let mut work = self.0.take().expect("a future is not polled after its end");
        let output = work.as_mut().poll(context);
        self.0 = output.is_pending().then_some(work);
        output
    }
}

impl<T: Send> Drop for Unstoppable<T> {
    fn drop(&mut self) {
        if let Some(work) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(work);
        }
    }
}
