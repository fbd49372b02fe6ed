//! `run_async`: duplicates and cancellation among async tasks.

use std::future::pending;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::Poll;
use std::thread;

use checked_sync::block_on;
use idempotency::{Done, Origin};

use crate::{Numbers, key, pause, poll, store};

#[test]
fn twenty_five_tasks_make_one_execution() {
    let store: Numbers = store();
    let runs = AtomicUsize::new(0);
    let operation = || async {
        pause().await;
        Ok(runs.fetch_add(1, SeqCst))
    };
    // All the tasks start on one thread, and no duplicate may be mistaken for the owner asking for its
    // own key. Each then finishes on a thread of its own.
    let mut tasks: Vec<_> =
        (0..25).map(|_| Box::pin(store.run_async(key("k"), operation()))).collect();
    assert!(tasks.iter_mut().all(|task| poll(task).is_pending()));
    let answers: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> =
            tasks.into_iter().rev().map(|task| scope.spawn(|| block_on(task))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap().unwrap()).collect()
    });
    assert_eq!(answers[..24], [Done { value: 0, origin: Origin::Replay }; 24]);
    assert_eq!((answers[24].origin, runs.into_inner()), (Origin::First, 1));
}

#[test]
fn a_cancelled_owner_hands_the_key_to_one_waiter() {
    let store: Numbers = store();
    let mut owner = Box::pin(store.run_async(key("k"), pending()));
    let [mut gives_up, mut second, mut third] =
        [1, 2, 3].map(|value| Box::pin(store.run_async(key("k"), async move { Ok(value) })));
    assert!(poll(&mut owner).is_pending());
    assert!(
        [&mut gives_up, &mut second, &mut third].into_iter().all(|task| poll(task).is_pending())
    );
    drop((owner, gives_up));
    assert_eq!(poll(&mut third), Poll::Ready(Ok(Done { value: 3, origin: Origin::First })));
    assert_eq!(poll(&mut second), Poll::Ready(Ok(Done { value: 3, origin: Origin::Replay })));
}

#[test]
fn waiters_that_give_up_leave_nothing_behind() {
    let store: Numbers = store();
    let mut owner = Box::pin(store.run_async(key("k"), pending()));
    assert!(poll(&mut owner).is_pending());
    let give_up =
        |_| assert!(poll(&mut Box::pin(store.run_async(key("k"), pending()))).is_pending());
    assert!(allocation_counter::measure(|| (0..10_000).for_each(give_up)).bytes_current < 2_000);
}
