//! Tests of the parts of the API that the labs do not cover.

mod asynchronous;
mod conformance;
mod error_chains;
mod leases;
mod limits;
mod memory;
#[path = "../saga/plan.rs"]
mod plan;
mod races;
mod sagas;

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use idempotency::{Idempotency, Key, ManualClock};

type Numbers = Idempotency<usize, &'static str>;

fn key(id: &str) -> Key<'_> {
    Key::new("s", id)
}

fn store<T: Clone, E: Clone>() -> Idempotency<T, E> {
    Idempotency::with_clock(&ManualClock::new())
}

fn poll<F: Future>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// Returns `Pending` once, which gives a test a point at which to cancel the future.
async fn pause() {
    let mut paused = false;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
