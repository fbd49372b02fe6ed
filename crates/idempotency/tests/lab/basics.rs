//! What an idempotency key is for.

use idempotency::{Error, Failure};

use crate::traced::{Store, first, replay};

/// A retry gets the first result, is told that it is a replay, and runs nothing.
#[test]
fn a_retry_is_replayed() {
    let store = Store::new();
    store.run("k", Ok(1)).is(first(1));
    store.run("k", Ok(2)).is(replay(1));
    store.has_run(1);
}

/// Another key is another request.
#[test]
fn each_key_runs_once() {
    let store = Store::new();
    store.run("a", Ok(1));
    store.run("b", Ok(2)).is(first(2));
}

/// A retryable failure frees the key. Otherwise one passing outage would block it for good.
#[test]
fn a_failure_frees_the_key() {
    let store = Store::new();
    store.run("k", Err(Failure::Retryable("down"))).is(Err(Error::Retryable("down")));
    store.run("k", Ok(1)).is(first(1));
}

/// A final failure is replayed like a success, as in this worked example.
#[test]
fn worked_example() {
    let store = Store::new();
    store.run("k", Err(Failure::Retryable("down")));
    store.run("k", Err(Failure::Final("declined")));
    store.run("k", Ok(1));
    spec_kit::assert_transcript!("worked_example");
}
