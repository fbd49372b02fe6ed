//! Bounds, settings, and operations that ask for their own key.

use std::time::Duration;

use idempotency::{ConfigError, Duplicates, Error, Key, ManualClock, MemorySettings, Origin};

use crate::{Numbers, key, pause, poll, store};

fn bounded(max_records: usize, max_records_per_scope: Option<usize>) -> (Numbers, ManualClock) {
    let clock = ManualClock::new();
    let mut settings = MemorySettings::with_clock(&clock).max_records(max_records);
    if let Some(per_scope) = max_records_per_scope {
        settings = settings.max_records_per_scope(per_scope);
    }
    (Numbers::with_settings(settings).unwrap(), clock)
}

fn run(store: &Numbers, scope: &str, id: usize) -> Result<Origin, Error<&'static str>> {
    store.run(Key::new(scope, &id.to_string()), || Ok(id)).map(|done| done.origin)
}

#[test]
fn a_full_store_refuses_new_keys_and_drops_no_unexpired_record() {
    let (store, clock) = bounded(100, Some(usize::MAX));
    assert!((0..100).all(|id| run(&store, "s", id) == Ok(Origin::First)));
    assert!((100..1_000).all(|id| run(&store, "s", id) == Err(Error::Full)));
    assert!((0..100).all(|id| run(&store, "s", id) == Ok(Origin::Replay)));
    clock.advance(Duration::from_hours(24));
    assert!((100..200).all(|id| run(&store, "s", id) == Ok(Origin::First)));
}

#[test]
fn by_default_one_scope_cannot_fill_the_store() {
    let (store, _) = bounded(100, None);
    assert_eq!((0..1_000).filter(|id| run(&store, "greedy", *id).is_ok()).count(), 50);
    assert_eq!(
        (run(&store, "greedy", 999), run(&store, "other", 0)),
        (Err(Error::ScopeFull), Ok(Origin::First))
    );
}

#[test]
fn a_scope_has_its_room_back_at_a_failure_and_at_the_moment_of_expiry() {
    let (store, clock) = bounded(1 << 20, Some(1));
    let nested = store.run(key("a"), || {
        assert_eq!(run(&store, "s", 0), Err(Error::ScopeFull));
        Err("down")?
    });
    assert_eq!((nested, run(&store, "s", 0)), (Err(Error::Retryable("down")), Ok(Origin::First)));
    clock.advance(Duration::from_hours(24));
    assert_eq!(
        (run(&store, "s", 1), run(&store, "s", 2)),
        (Ok(Origin::First), Err(Error::ScopeFull))
    );
}

#[test]
fn the_memory_of_one_off_scopes_returns() {
    let (store, clock) = bounded(1 << 20, None);
    let usage = allocation_counter::measure(|| {
        (0..20_000).for_each(|scope| _ = run(&store, &scope.to_string(), 0));
        clock.advance(Duration::from_hours(24));
        (0..3_000).for_each(|_| _ = store.run(key("failing"), || Err("down")?));
    });
    assert!(store.is_empty() && usage.bytes_current < 5_000, "{usage:?}");
}

#[test]
fn a_replay_allocates_nothing() {
    let store: Numbers = store();
    _ = run(&store, "s", 7);
    assert_eq!(allocation_counter::measure(|| _ = store.run(key("7"), || Ok(0))).count_total, 0);
}

#[test]
fn an_empty_or_huge_key_runs_nothing() {
    let store: Numbers = store();
    let long = "k".repeat(1_025);
    for key in [key(""), key(&long), Key::new(&long, "k")] {
        assert_eq!(store.run(key, || unreachable!()), Err(Error::InvalidKey));
    }
    assert!(store.run(Key::new("", &long[1..]), || Ok(0)).is_ok());
}

#[test]
fn zero_settings_are_errors_and_an_unlimited_lifetime_is_not() {
    let with = |change: fn(MemorySettings) -> MemorySettings| {
        let settings = change(MemorySettings::with_clock(&ManualClock::new()));
        Numbers::with_settings(settings).map(|store| (run(&store, "s", 0), run(&store, "s", 0)))
    };
    assert_eq!(with(|it| it.lifetime(Duration::ZERO)), Err(ConfigError::NoLifetime));
    assert_eq!(with(|it| it.max_records(0)), Err(ConfigError::NoRoom));
    assert_eq!(with(|it| it.max_records_per_scope(0)), Err(ConfigError::NoRoom));
    assert_eq!(with(|it| it.lifetime(Duration::MAX)), Ok((Ok(Origin::First), Ok(Origin::Replay))));
}

#[test]
fn a_duplicate_can_be_refused_at_once() {
    let settings = MemorySettings::with_clock(&ManualClock::new()).duplicates(Duplicates::Refuse);
    let store = Numbers::with_settings(settings).unwrap();
    let mut running = Box::pin(store.run_async(key("0"), async {
        pause().await;
        Ok(0)
    }));
    assert!(poll(&mut running).is_pending());
    assert_eq!(run(&store, "s", 0), Err(Error::InFlight));
}

#[test]
fn an_operation_that_asks_for_its_own_key_is_told_so() {
    let store: Numbers = store();
    let through_another = || {
        store.run(key("other"), || {
            assert_eq!(run(&store, "s", 0), Err(Error::OwnKey));
            Ok(1)
        })
    };
    assert!(store.run(key("0"), || Ok(through_another().unwrap().value)).is_ok());

    let asks = store.run_async(key("1"), async {
        pause().await;
        assert_eq!(store.run_async(key("1"), async { Ok(0) }).await, Err(Error::OwnKey));
        Ok(1)
    });
    assert!(checked_sync::block_on(asks).is_ok());
}
