//! `Lease::run` on a manual clock. Its sleeps last until the next poll, so no test waits for real.

use std::cell::Cell;
use std::convert::Infallible;
use std::future::pending;
use std::pin::Pin;
use std::task::Poll;
use std::time::Duration;

use checked_sync::block_on;
use idempotency::{
    Done, Duplicates, Error, Lease, LeaseError, ManualClock, MemorySettings, MemoryStore, Origin,
};

use crate::{key, pause, poll};

type OperationResult = Result<u32, &'static str>;
type RunResult = Result<Done<u32>, LeaseError<u32, &'static str, Infallible>>;

struct World {
    store: MemoryStore<u32>,
    clock: ManualClock,
}

impl World {
    fn new() -> Self {
        let clock = ManualClock::new();
        Self { store: MemoryStore::new(MemorySettings::with_clock(&clock)).unwrap(), clock }
    }

    async fn run(
        &self,
        duplicates: Duplicates,
        operation: impl Future<Output = OperationResult>,
    ) -> RunResult {
        let lease = Lease::new(|_| pause()).length(Duration::from_secs(5)).duplicates(duplicates);
        lease.run(&self.store, key("k"), |_| operation).await
    }

    /// Starts an owner whose operation keeps running until `may_end` is set, and then returns 1.
    fn start<'a>(&'a self, may_end: &'a Cell<bool>) -> Pin<Box<impl Future<Output = RunResult>>> {
        let mut owner = Box::pin(self.run(Duplicates::Refuse, async {
            while !may_end.get() {
                pause().await;
            }
            Ok(1)
        }));
        assert!(poll(&mut owner).is_pending());
        owner
    }

    fn run_now(&self, result: OperationResult) -> RunResult {
        block_on(self.run(Duplicates::Refuse, async { result }))
    }

    fn wait(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }
}

fn done(value: u32, origin: Origin) -> RunResult {
    Ok(Done { value, origin })
}

#[test]
fn a_live_owner_keeps_its_key_and_a_waiter_gets_its_value() {
    let world = World::new();
    let may_end = Cell::new(false);
    let mut owner = world.start(&may_end);
    let mut waiter = Box::pin(world.run(Duplicates::Wait, pending()));
    for _ in 0..10 {
        world.wait(2);
        assert!(poll(&mut owner).is_pending() && poll(&mut waiter).is_pending());
        assert_eq!(world.run_now(Ok(2)), Err(Error::InFlight.into()));
    }
    may_end.set(true);
    assert_eq!(poll(&mut owner), Poll::Ready(done(1, Origin::First)));
    assert_eq!(poll(&mut waiter), Poll::Ready(done(1, Origin::Replay)));
}

#[test]
fn a_late_owner_is_told_that_it_lost() {
    let world = World::new();
    let may_end = Cell::new(false);
    let mut late = world.start(&may_end);
    world.wait(6);
    assert_eq!(world.run_now(Ok(2)), done(2, Origin::First));
    world.wait(1);
    may_end.set(true);
    assert_eq!(poll(&mut late), Poll::Ready(Err(LeaseError::Lost(1))));
    assert_eq!(world.run_now(Ok(3)), done(2, Origin::Replay));
}

#[test]
fn a_late_owner_with_no_successor_is_still_recorded() {
    let world = World::new();
    let may_end = Cell::new(false);
    let mut late = world.start(&may_end);
    world.wait(6);
    may_end.set(true);
    assert_eq!(poll(&mut late), Poll::Ready(done(1, Origin::First)));
    assert_eq!(world.run_now(Ok(2)), done(1, Origin::Replay));
}

#[test]
fn a_failure_frees_the_key_and_its_own_key_is_an_error() {
    let world = World::new();
    assert_eq!(world.run_now(Err("down")), Err(Error::Retryable("down").into()));
    let mut outer = Box::pin(world.run(Duplicates::Wait, async {
        assert_eq!(world.run(Duplicates::Wait, pending()).await, Err(Error::OwnKey.into()));
        Ok(1)
    }));
    assert_eq!(poll(&mut outer), Poll::Ready(done(1, Origin::First)));
}

#[test]
fn a_claim_that_lapsed_is_won_back_while_the_operation_runs() {
    let world = World::new();
    let may_end = Cell::new(false);
    let mut owner = world.start(&may_end);
    world.wait(6);
    assert!(poll(&mut owner).is_pending());
    assert_eq!(world.run_now(Ok(2)), Err(Error::InFlight.into()));
    may_end.set(true);
    assert_eq!(poll(&mut owner), Poll::Ready(done(1, Origin::First)));
}
