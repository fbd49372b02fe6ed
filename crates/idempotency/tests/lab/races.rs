//! Threads that contend for one key. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use idempotency::{Error, Failure, Key};
use spec_kit::{Workload, expect, race};

use crate::traced::{OperationResult, Response, Store, first, replay};

/// Everyone runs the key "k". `result` is given the number of operations that ran before.
fn contend(
    workload: Workload,
    store: &Arc<Store>,
    result: fn(usize) -> OperationResult,
) -> Vec<Response> {
    workload.run(store, move |store, _| {
        store.run_with("run(\"k\")".into(), Key::new("s", "k"), result).0
    })
}

fn expect_one_result(answers: &[Response], value: usize, failures: usize) {
    let count = |expected: Response| answers.iter().filter(|answer| **answer == expected).count();
    let got = (count(first(value)), count(replay(value)), count(Err(Error::Retryable("down"))));
    expect("first runs, replays and failures", got, (1, answers.len() - 1 - failures, failures));
}

/// However the callers interleave, exactly one operation runs, and every caller gets its result.
#[test]
fn exactly_one_execution() {
    race(|workload| {
        let store = Arc::new(Store::new());
        expect_one_result(&contend(workload, &store, Ok), 0, 0);
        store.has_run(1);
    });
}

/// When the first operation fails, only its own caller is told. Exactly one other then runs.
#[test]
fn a_failure_hands_the_key_to_one_caller() {
    race(|workload| {
        let store = Arc::new(Store::new());
        let fails_once =
            |before| if before == 0 { Err(Failure::Retryable("down")) } else { Ok(before) };
        expect_one_result(&contend(workload, &store, fails_once), 1, 1);
        store.has_run(2);
    });
}

/// When a record has just expired, exactly one caller runs again, and nobody gets the old result.
#[test]
fn an_expired_key_runs_exactly_once_more() {
    race(|workload| {
        let store = Arc::new(Store::new());
        store.run("k", Ok(0));
        store.wait_hours(24);
        expect_one_result(&contend(workload, &store, Ok), 1, 0);
        store.has_run(2);
    });
}
