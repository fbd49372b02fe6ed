//! The concurrency limiter, which is a semaphore.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use ratelimit::{Acquire, Busy, Concurrency, Permit};
use spec_kit::{catch_injected_panic, inject_panic};

fn poll(acquire: &mut Acquire) -> Poll<Result<Permit, Busy>> {
    Pin::new(acquire).poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn a_permit_is_released_by_a_drop_or_a_panic() {
    let limit = Concurrency::new(2).unwrap();
    let held = limit.try_acquire().unwrap();
    catch_injected_panic(|| {
        let _permit = limit.try_acquire().unwrap();
        assert_eq!(limit.acquire_blocking(Duration::MAX).unwrap_err(), Busy::Full);
        inject_panic();
    });
    assert_eq!(limit.available(), 1);
    drop(held);
    assert_eq!(limit.available(), 2);
}

#[test]
fn the_queue_is_bounded_and_in_order_and_cannot_be_overtaken() {
    let limit = Concurrency::with_queue(1, 2).unwrap();
    let held = limit.try_acquire().unwrap();
    let [mut first, mut second, mut third] = [(); 3].map(|()| limit.acquire());
    assert!(matches!(poll(&mut third), Poll::Ready(Err(Busy::Full))));
    drop(held);
    assert_eq!(limit.try_acquire().unwrap_err(), Busy::Full);
    assert!(poll(&mut second).is_pending());
    assert!(matches!(poll(&mut first), Poll::Ready(Ok(_))));
    assert!(matches!(poll(&mut second), Poll::Ready(Ok(_))));
}

#[test]
fn a_dropped_waiter_strands_no_permit() {
    for dropped_before_the_release in [true, false] {
        let limit = Concurrency::with_queue(1, 1).unwrap();
        let held = limit.try_acquire().unwrap();
        let mut waiter = Some(limit.acquire());
        drop(waiter.take_if(|_| dropped_before_the_release));
        drop(held);
        drop(waiter);
        assert!(limit.try_acquire().is_ok());
    }
}

#[test]
fn a_waiter_that_times_out_leaves_the_queue() {
    let limit = Concurrency::with_queue(1, 1).unwrap();
    let _held = limit.try_acquire().unwrap();
    assert_eq!(limit.acquire_blocking(Duration::from_millis(1)).unwrap_err(), Busy::TimedOut);
    assert_eq!(limit.waiting(), 0);
}
