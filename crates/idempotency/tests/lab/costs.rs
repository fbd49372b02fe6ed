//! What the work of a call, and the store's memory, must not depend on.

use std::time::Duration;

use idempotency::{Failure, Key};
use spec_kit::{Bound, Cost, Round, catch_injected_panic, inject_panic, memory_stays_level};

use crate::traced::Store;

const PER_RECORD: Cost = Cost::new(Bound::Logarithmic, "records").with_sizes([64, 512, 4_096]);

fn filled(size: usize) -> Store {
    let store = Store::new();
    (0..size).for_each(|id| store.run_other_at_steady_size(size, id));
    store
}

/// No kind of call goes through the records, and none leaves anything behind but a result.
#[test]
fn no_call_goes_through_the_records() {
    PER_RECORD.check("calls that store nothing", filled, |store, round| {
        let known = round.scattered().to_string();
        let new = format!("new-{}", round.number);
        let run = |key| store.inner.run(key, || Err(Failure::Retryable("down")));
        round.measure("a replay", || run(Key::new("other", &known)));
        round.measure("a mismatch", || run(Key::new("other", &known).with_payload("x")));
        round.measure("a retryable failure", || run(Key::new("other", &new)));
    });
    PER_RECORD.check("a new key as each old one expires", filled, |store, round| {
        let Round { size, number, .. } = *round;
        round.measure("a first run", || store.run_other_at_steady_size(size, size + number));
    });
}

/// Nothing is kept for a scope whose records have gone, or for a key whose operation panicked.
#[test]
fn memory_follows_the_records() {
    memory_stays_level(
        "a new scope every hour, with a final failure",
        Store::new(),
        |store, round| {
            store.clock.advance(Duration::from_hours(1));
            _ = store.inner.run(Key::new(&round.to_string(), "k"), || Err(Failure::Final("no")));
        },
    );
    memory_stays_level(
        "a new scope each time, whose operation panics",
        Store::new(),
        |store, round| {
            catch_injected_panic(|| {
                store.inner.run(Key::new(&round.to_string(), "k"), || inject_panic())
            });
        },
    );
}
