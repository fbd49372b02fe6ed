//! Memory comes back by itself, and no call pays for all of it.

use std::time::Duration;

use idempotency::Key;
use spec_kit::{call, note, stays_flat};

use crate::traced::Store;

fn run(store: &Store, id: usize) {
    _ = store.inner.run(Key::new("s", &id.to_string()), || Ok(id));
}

/// Most keys are never asked for again. Their records must still leave once they have expired.
#[test]
fn expired_records_do_not_pile_up() {
    let store = Store::new();
    call("is_empty()", || store.inner.is_empty()).is(true);
    note("50,000 different keys, a minute apart, so only 1,440 are unexpired at any time");
    for id in 0..50_000 {
        store.clock.advance(Duration::from_mins(1));
        run(&store, id);
    }
    let sizes = || (store.inner.len(), store.inner.is_empty());
    call("(len(), is_empty())", sizes)
        .satisfies("1,440 to 10,000", |sizes| matches!(sizes, (1_440..=10_000, false)));
}

/// A request takes about as long in a large store as in a small one. Looking through every record
/// for the expired ones, on every call, does not.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_the_records() {
    let filled = |size| {
        let store = Store::new();
        (0..size).for_each(|id| run(&store, id));
        store
    };
    stays_flat("run of a new key", filled, |store, size, count| run(store, size + count));
}
