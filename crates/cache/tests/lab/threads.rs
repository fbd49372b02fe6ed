//! Callers that arrive while a slow load runs. `races.rs` has the scenarios for the model checkers.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use spec_kit::{catch_injected_panic, expect, inject_panic, note, unless_it_hangs};

use crate::traced::{LoaderResult, Response, Traced};

/// Starts 24 more callers while the first loader runs, which then ends by `end`.
fn stampede(end: fn() -> LoaderResult) -> (Arc<Traced>, Vec<Response>) {
    let cache = Arc::new(Traced::new());
    let shared = Arc::clone(&cache);
    let answers = unless_it_hangs(move || {
        let cache = &*shared;
        let gate = &Barrier::new(25);
        let slow = |_| {
            gate.wait();
            // Gives them time to start waiting. The answers are the same if it is too short.
            thread::sleep(Duration::from_millis(30));
            end()
        };
        let caller = || {
            gate.wait();
            cache.load("a", Ok(2)).0
        };
        thread::scope(|scope| {
            let callers = [(); 24].map(|()| scope.spawn(caller));
            catch_injected_panic(|| cache.load_with("a", "a slow loader", slow));
            callers.map(|caller| caller.join().unwrap()).into()
        })
    });
    (cache, answers)
}

/// Callers who miss while a load runs wait for it, and share its value.
#[test]
fn twenty_five_callers_make_one_load() {
    note("24 callers arrive while the first loader runs; it returns 1");
    let (cache, answers) = stampede(|| Ok(1));
    cache.has_loaded(1);
    answers.into_iter().for_each(|answer| expect("a caller's answer", answer, Ok(1)));
}

/// If the loader panics, the waiters are woken, and exactly one of them takes over.
#[test]
fn a_panic_hands_the_load_to_one_waiter() {
    note("24 callers arrive while the first loader runs; it panics");
    let (cache, answers) = stampede(|| inject_panic());
    cache.has_loaded(2);
    answers.into_iter().for_each(|answer| expect("a caller's answer", answer, Ok(2)));
}

/// After an invalidation a new load starts at once. When the old one ends, it must not be taken for
/// the new one: its value is not stored, and the new one's is.
#[test]
fn an_old_load_is_told_from_the_one_that_replaced_it() {
    unless_it_hangs(|| {
        let cache = &Traced::new();
        let step = &Barrier::new(2);
        let new_load = |_| {
            step.wait();
            step.wait();
            Ok(2)
        };
        thread::scope(|scope| {
            let old_load = |_| {
                cache.invalidate("a");
                scope
                    .spawn(move || cache.load_with("a", "the new load, which ends last", new_load));
                step.wait();
                Ok(1)
            };
            cache.load_with("a", "the old load", old_load);
            let between = cache.get("a");
            step.wait();
            between.is(None);
        });
        cache.get("a").is(Some(2));
    });
}
