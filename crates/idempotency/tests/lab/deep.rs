//! Requests that the model stage does not reach: awkward names, backlogs of expired records, and the
//! last nanosecond of a TTL.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use idempotency::{Error, Failure, Fingerprint, Key};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{call, clear_trace, expect, note, separators, similar_names, unless_it_hangs};

use crate::naive::{Comparison, TTL, any_failure};
use crate::traced::{Store, first, replay};

/// Two keys are the same only if their scopes are equal and their ids are equal. No separator is safe
/// to join the two with, since a scope or an id may contain it.
#[test]
fn awkward_names_are_different_keys() {
    let mut pairs =
        vec![[["a", "b"], ["b", "a"]], [["", "a"], ["a", "a"]], [["a", "a"], ["b", "b"]]];
    // These two are the same if the scope's length is put in front with no separator after it.
    pairs.push([["1", "abcdefghijkz"], ["abcdefghijk", "z"]]);
    let mut pairs: Vec<_> =
        pairs.into_iter().map(|pair| pair.map(|key| key.map(String::from))).collect();
    for between in separators() {
        pairs.push([[format!("a{between}b"), "c".into()], ["a".into(), format!("b{between}c")]]);
        // These two are the same if a separator is escaped, but the escape character is not.
        pairs.push([["a\\".into(), format!("b{between}c")], [format!("a{between}b"), "c".into()]]);
    }
    for names in similar_names() {
        pairs.push(names.clone().map(|scope| [scope, "k".into()]));
        pairs.push(names.map(|id| ["s".into(), id]));
    }
    for pair in pairs {
        clear_trace();
        let mut comparison = Comparison::new();
        pair.iter().cycle().take(4).for_each(|[scope, id]| comparison.run(scope, id, "", None));
    }
}

/// Every byte of a fingerprint counts.
#[test]
fn fingerprints_are_compared_whole() {
    let store = Store::new();
    let run = |bytes: [u8; 16]| {
        let key = Key { fingerprint: Fingerprint(bytes), ..Key::new("s", "k") };
        store.run_with(format!("run(\"s\" \"k\" with the fingerprint {bytes:?})"), key, Ok)
    };
    run([0; 16]).is(first(0));
    for place in 0..16 {
        run(std::array::from_fn(|index| u8::from(index == place))).is(Err(Error::Mismatch));
    }
}

#[derive(Debug, Clone, Copy)]
enum Step {
    Run {
        id: &'static str,
        payload: &'static str,
        failure: Option<Failure<&'static str>>,
    },
    Wait(Duration),
    /// So many other keys are run.
    Others(usize),
}

/// A record lasts exactly its TTL, whatever else is in the store. In particular, a key that is used
/// again after it expired is not removed when the clean-up gets to its old record.
#[test]
fn agrees_with_the_model_behind_a_backlog() {
    let nanosecond = Duration::from_nanos(1);
    let pauses =
        vec![nanosecond, Duration::from_millis(700), TTL / 2, TTL - nanosecond, TTL, TTL * 400];
    let run = (select(vec!["a", "a", "b"]), select(vec!["", "", "", "x"]), any_failure());
    let step = prop_oneof![
        6 => run.prop_map(|(id, payload, failure)| Step::Run { id, payload, failure }),
        3 => select(pauses).prop_map(Step::Wait),
        2 => select(vec![3, 20, 100]).prop_map(Step::Others),
    ];
    spec_kit::check_random_calls(Just(()), step, |(), steps| {
        let mut comparison = Comparison::new();
        let mut others = 0..;
        for step in steps {
            match *step {
                Step::Run { id, payload, failure } => comparison.run("s", id, payload, failure),
                Step::Wait(span) => comparison.wait(span),
                Step::Others(count) => {
                    note(format_args!("{count} other keys are run"));
                    others
                        .by_ref()
                        .take(count)
                        .for_each(|number| _ = comparison.store.run_other(number));
                }
            }
        }
    });
}

/// A key that is running again after it expired keeps its claim, also when the clean-up gets to its old
/// record meanwhile.
#[test]
fn a_backlog_does_not_remove_a_new_claim() {
    unless_it_hangs(|| {
        let store = &Store::new();
        note("10,000 other keys are run");
        (0..10_000).for_each(|number| _ = store.run_other(number));
        store.run("k", Ok(1));
        store.wait_hours(24);
        let (sender, answer) = mpsc::channel();
        thread::scope(|scope| {
            store.run_with("run(\"s\" \"k\", a slow operation)".into(), Key::new("s", "k"), |_| {
                note("20,000 other keys are run, and then a duplicate arrives");
                (10_000..30_000).for_each(|number| _ = store.run_other(number));
                scope.spawn(move || sender.send(store.run("k", Ok(3)).0));
                // This gives the duplicate time to arrive. Its answer is the same if it is too short.
                thread::sleep(Duration::from_millis(50));
                Ok(2)
            });
        });
        expect("the duplicate's answer", answer.recv().unwrap(), replay(2));
        store.run("k", Ok(4)).is(replay(2));
    });
}

/// However many results are stored, none is dropped early or confused with another, and none outlives
/// its TTL.
#[test]
fn a_large_store_keeps_every_result() {
    const KEYS: usize = 200_000;
    let store = Store::new();
    note("200,000 different keys are run, and the same again 23 h later");
    expect("first runs", (0..KEYS).filter(|number| store.run_other(*number)).count(), KEYS);
    store.wait_hours(23);
    let is_replayed = |&number: &usize| {
        store.inner.run(Key::new("other", &number.to_string()), || Ok(0)) == replay(number)
    };
    expect("replays", (0..KEYS).filter(is_replayed).count(), KEYS);
    call("len()", || store.inner.len()).is(KEYS);
    store.wait_hours(1);
    expect(
        "first runs of the newest 100",
        (KEYS - 100..KEYS).filter(|number| store.run_other(*number)).count(),
        100,
    );
}

/// An operation may run other keys to any depth. It holds no lock that one of them could need.
#[test]
fn operations_can_be_nested_deeply() {
    fn nest(store: &Store, depth: usize) -> usize {
        let operation = || Ok(if depth == 0 { 0 } else { nest(store, depth - 1) + 1 });
        store.inner.run(Key::new("s", &depth.to_string()), operation).map_or(0, |done| done.value)
    }
    note("the operation of each of 200 keys runs the next");
    expect("operations inside the first", unless_it_hangs(|| nest(&Store::new(), 200)), 200);
}

/// A key whose operation failed retryably has no record, and a final failure has one.
#[test]
fn only_results_are_records() {
    let store = Store::new();
    let sizes = || call("(len(), is_empty())", || (store.inner.len(), store.inner.is_empty()));
    store.run("a", Err(Failure::Retryable("down")));
    sizes().is((0, true));
    store.run("b", Err(Failure::Final("no")));
    store.run("b", Ok(1));
    sizes().is((1, false));
}

/// An operation may run in a destructor while its thread unwinds. That panic is not the operation's own,
/// so its result is stored.
#[test]
fn a_result_is_stored_during_an_unrelated_panic() {
    let store = Store::new();
    note("the first run is made by a destructor, during a panic");
    spec_kit::during_unwinding(|| _ = store.run("k", Ok(1)));
    store.run("k", Ok(2)).is(replay(1));
}
