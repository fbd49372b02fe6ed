//! Duplicates that arrive while the first request runs. `races.rs` has the scenarios for the model checkers.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use idempotency::Key;
use spec_kit::{catch_injected_panic, expect, inject_panic, note, unless_it_hangs};

use crate::traced::{OperationResult, Response, Store, first, replay};

/// Starts 24 duplicates while the first operation runs, which then ends by `end`.
fn duplicates_of(end: fn(&Store) -> OperationResult) -> (Arc<Store>, Vec<Response>) {
    let store = Arc::new(Store::new());
    let shared = Arc::clone(&store);
    let answers = unless_it_hangs(move || {
        let store = &*shared;
        let gate = &Barrier::new(25);
        thread::scope(|scope| {
            let duplicate = || {
                gate.wait();
                store.run("k", Ok(2)).0
            };
            let duplicates: Vec<_> = (0..24).map(|_| scope.spawn(duplicate)).collect();
            catch_injected_panic(|| {
                store.run_with(String::new(), Key::new("s", "k"), |_| {
                    gate.wait();
                    // Gives them time to start waiting. The answers are the same if it is too short.
                    thread::sleep(Duration::from_millis(30));
                    end(store)
                })
            });
            duplicates.into_iter().map(|duplicate| duplicate.join().unwrap()).collect()
        })
    });
    (store, answers)
}

/// The key is reserved before the operation starts. Duplicates wait, and share its result.
#[test]
fn twenty_five_callers_make_one_execution() {
    note("24 duplicates arrive while the first operation runs; it returns 1");
    let (store, answers) = duplicates_of(|_| Ok(1));
    store.has_run(1);
    answers.into_iter().for_each(|answer| expect("a duplicate's answer", answer, replay(1)));
}

/// If the operation panics, the waiters are woken, and exactly one of them takes over.
#[test]
fn a_panic_hands_the_key_to_one_waiter() {
    note("24 duplicates arrive while the first operation runs; it panics");
    let (store, answers) = duplicates_of(|_| inject_panic());
    store.has_run(2);
    let count = |expected: Response| answers.iter().filter(|answer| **answer == expected).count();
    expect("first runs and replays", (count(first(2)), count(replay(2))), (1, 23));
}

/// An operation keeps its key however long it takes. Only a recorded result expires.
#[test]
fn a_running_operation_does_not_expire() {
    note("24 duplicates arrive while the first operation runs; it takes days, amid other traffic");
    let (store, _) = duplicates_of(|store| {
        store.clock.advance(Duration::from_hours(100));
        // Only 20 records are unexpired at once. With thousands, a store that scans them all would
        // be so slow that it was reported as hung.
        (0..5_000).for_each(|number| store.run_other_at_steady_size(20, number));
        Ok(1)
    });
    store.has_run(1);
    store.run("k", Ok(3)).is(replay(1));
}
