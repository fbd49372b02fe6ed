//! The cases that an interviewer asks about once the basics work.

use std::sync::Arc;

use idempotency::{Error, Key};
use spec_kit::{catch_injected_panic, expect, inject_panic, note, unless_it_hangs};

use crate::traced::{Store, first, replay};

/// The same key with another payload is a mistake, not a retry. Nothing runs, and the record stays.
#[test]
fn another_payload_is_a_mismatch() {
    let store = Store::new();
    store.run_as("s", "k", "pay 10", Ok(1));
    store.run_as("s", "k", "pay 99", Ok(2)).is(Err(Error::Mismatch));
    store.run_as("s", "k", "pay 10", Ok(3)).is(replay(1));
    store.has_run(1);
}

/// One caller is never given another's result, whatever characters their scopes and ids contain.
#[test]
fn scopes_are_separate() {
    let store = Store::new();
    for (value, (scope, id)) in
        [("ada", "k"), ("bob", "k"), ("a:b", "c"), ("a", "b:c"), ("a:", "bc")]
            .into_iter()
            .enumerate()
    {
        store.run_as(scope, id, "", Ok(value)).is(first(value));
    }
}

/// A result is replayed for less than 24 hours, however often. Then the key is free, for any payload.
#[test]
fn a_record_expires() {
    let store = Store::new();
    store.run("k", Ok(1));
    store.wait_hours(23);
    store.run("k", Ok(2)).is(replay(1));
    store.wait_hours(1);
    store.run_as("s", "k", "another", Ok(3)).is(first(3));
}

/// The lifetime starts when the result is recorded, however long the operation took.
#[test]
fn a_slow_operations_result_gets_its_whole_lifetime() {
    let store = Store::new();
    store.run_with("run(\"s\" \"k\", takes 30 h)".into(), Key::new("s", "k"), |_| {
        store.wait_hours(30);
        Ok(1)
    });
    store.wait_hours(23);
    store.run("k", Ok(2)).is(replay(1));
}

/// An operation runs outside the store's lock. So it holds up no other key, and may use one itself.
#[test]
fn an_operation_may_use_another_key() {
    let store = Arc::new(Store::new());
    note("the operation of \"outer\" runs \"inner\"");
    let inner = unless_it_hangs(move || {
        let mut inner = None;
        _ = store.inner.run(Key::new("s", "outer"), || {
            inner = Some(store.run("inner", Ok(1)).0);
            Ok(0)
        });
        inner
    });
    expect("\"inner\"", inner, Some(first(1)));
}

/// A panic in an operation goes on to its caller, and frees the key.
#[test]
fn a_panic_frees_the_key() {
    let store = Arc::new(Store::new());
    note("the operation of \"k\" panics; then \"k\" is run again");
    let panicking = || store.inner.run(Key::new("s", "k"), || inject_panic());
    expect("what the first run returns", catch_injected_panic(panicking), None);
    expect("the second run", unless_it_hangs(move || store.run("k", Ok(1)).0), first(1));
}
