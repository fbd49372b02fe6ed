//! Lets a handler run to its end after its client has disconnected.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use tokio::runtime::Handle;

/// A future that is spawned as a tokio task if it is dropped before it finishes.
///
/// A server drops a request's future when the client disconnects. That would stop the handler halfway,
/// and a retry would repeat the first half. Spawning only on drop saves the usual request a task.
pub(crate) struct SpawnOnDrop<T: Send + 'static>(Option<BoxFuture<'static, T>>);

impl<T: Send> SpawnOnDrop<T> {
    pub(crate) fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self(Some(Box::pin(work)))
    }
}

impl<T: Send> Future for SpawnOnDrop<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        // The future is taken out while it is polled, so that it is not spawned if it panics.
        let mut work = self.0.take().expect("a future is not polled after its end");
        let output = work.as_mut().poll(context);
        self.0 = output.is_pending().then_some(work);
        output
    }
}

impl<T: Send> Drop for SpawnOnDrop<T> {
    fn drop(&mut self) {
        if let Some(work) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(work);
        }
    }
}
