//! Memory comes back by itself, and no call pays for all of it.

use std::time::Duration;

use idempotency::{Failure, Key};
use spec_kit::{call, note, stays_flat};

use crate::traced::Store;

/// Most keys are never asked for again. Their records must still leave once they have expired.
#[test]
fn expired_records_do_not_pile_up() {
    let store = Store::new();
    call("is_empty()", || store.inner.is_empty()).is(true);
    note("50,000 different keys, a minute apart, so only 1,440 are unexpired at any time");
    for id in 0..50_000 {
        store.clock.advance(Duration::from_mins(1));
        store.run_other(id);
    }
    let sizes = || (store.inner.len(), store.inner.is_empty());
    call("(len(), is_empty())", sizes)
        .satisfies("1,440 to 10,000", |sizes| matches!(sizes, (1_440..=10_000, false)));
}

/// Calls of every kind remove expired records, also when none of them stores a result.
#[test]
fn any_traffic_removes_expired_records() {
    let kinds = [
        ("replays", "other", None),
        ("retryable failures", "failing", None),
        ("mismatches", "other", Some("another payload")),
    ];
    for (traffic, scope, payload) in kinds {
        spec_kit::clear_trace();
        let store = Store::new();
        note("20,000 different keys; 23 h later, 500 more; then 1 h passes");
        (500..20_500).for_each(|id| _ = store.run_other(id));
        store.clock.advance(Duration::from_hours(23));
        (0..500).for_each(|id| _ = store.run_other(id));
        store.clock.advance(Duration::from_hours(1));
        note(format_args!("100,000 {traffic}, on 500 keys, 100ms apart"));
        for id in (0..500).cycle().take(100_000) {
            store.clock.advance(Duration::from_millis(100));
            let id = id.to_string();
            let key = Key::new(scope, &id);
            let key = payload.map_or(key, |payload| key.with_payload(payload));
            _ = store.inner.run(key, || Err(Failure::Retryable("down")));
        }
        call("len()", || store.inner.len())
            .satisfies("about 500", |len| (500..=1_000).contains(len));
    }
}

/// A request takes about as long in a large store as in a small one. Looking through every record
/// for the expired ones, on every call, does not.
#[test]
#[ignore = "reads the real clock; the lab runs it"]
fn time_does_not_grow_with_the_records() {
    let filled = |size| {
        let store = Store::new();
        (0..size).for_each(|id| _ = store.run_other(id));
        store
    };
    stays_flat("run of a new key", filled, |store, size, count| _ = store.run_other(size + count));

    spec_kit::clear_trace();
    let steady = |size| {
        let store = Store::new();
        (0..size).for_each(|id| store.run_other_at_steady_size(size, id));
        store
    };
    stays_flat("run of a new key, as an old one expires", steady, |store, size, count| {
        store.run_other_at_steady_size(size, size + count);
    });
}
