//! Races on cancellation and on the limit per scope, run on real threads and under loom and shuttle.

use std::future::pending;
use std::sync::Arc;

use idempotency::{Done, ManualClock, MemorySettings, Origin};
use spec_kit::{expect, race};

use crate::{Numbers, key, poll, store};

#[test]
fn a_cancellation_strands_nobody() {
    race(|workload| {
        let answers = workload.run(&Arc::new(store()), |store: &Numbers, caller| {
            if caller.thread == 0 {
                _ = poll(&mut Box::pin(store.run_async(key("k"), pending())));
                return None;
            }
            Some(store.run(key("k"), || Ok(caller.id)).unwrap())
        });
        let answers: Vec<Done<usize>> = answers.into_iter().flatten().collect();
        expect("first runs", answers.iter().filter(|done| done.origin == Origin::First).count(), 1);
        expect(
            "all have one value",
            answers.iter().all(|done| done.value == answers[0].value),
            true,
        );
    });
}

#[test]
fn a_scope_never_passes_its_cap() {
    race(|workload| {
        let settings = MemorySettings::with_clock(&ManualClock::new()).max_records_per_scope(1);
        let store = Arc::new(Numbers::with_settings(settings).unwrap());
        let ran = workload
            .run(&store, |store, caller| store.run(key(&caller.id.to_string()), || Ok(0)).is_ok());
        expect("keys that ran", ran.into_iter().filter(|ran| *ran).count(), 1);
    });
}
