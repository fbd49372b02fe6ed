//! Keys do not hold each other up. `races.rs` has the scenarios for the model checkers.

use std::cell::Cell;
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use spec_kit::{expect, note, require};

use crate::spy::Spy;
use crate::traced::Limiter;

/// One lock for all keys makes every client wait for every other. While a check of one key is held
/// up, checks of other keys must be able to finish.
#[test]
fn there_is_no_global_lock() {
    thread_local!(static STALLS: Cell<bool> = const { Cell::new(false) });
    let gate = Arc::new(Barrier::new(2));
    let stalled = Arc::clone(&gate);
    let limiter = Limiter::of(Spy::new("1/day", move || {
        if STALLS.take() {
            (0..2).for_each(|_| _ = stalled.wait());
        }
    }));
    limiter.traffic((0..=32).cycle().take(1_000), 0);

    note("one thread stalls inside the algorithm on key 0, while 32 others check keys 1 to 32");
    let keyed = &limiter.keyed;
    let (done, finished) = mpsc::channel();
    let any_finished = thread::scope(|scope| {
        scope.spawn(|| {
            STALLS.set(true);
            _ = keyed.check(&0);
        });
        gate.wait();
        for (key, done) in (1..=32).zip(std::iter::repeat(done)) {
            scope.spawn(move || done.send(keyed.check(&key).allowed));
        }
        // This is only a guard against hanging: a limiter that passes does not wait for it.
        let any_finished = finished.recv_timeout(Duration::from_secs(3)).is_ok();
        gate.wait();
        any_finished
    });
    require(any_finished, "some of the other keys' checks finish", "all of them wait for key 0");
}

/// While a great many keys are being swept, threads that charge them lose none of their charges.
#[test]
fn a_large_sweep_loses_no_charge() {
    const KEYS: u32 = 10_000;
    let limiter = Limiter::new("1/day");
    note("on each of 8 days, 4 threads check each of 10,000 keys twice");
    for day in 0..8 {
        limiter.clock.advance(Duration::from_hours(24));
        let keyed = &limiter.keyed;
        let admitted = |start: u32| {
            (start..start + 2 * KEYS).filter(|key| keyed.check(&(key % KEYS)).allowed).count()
        };
        let total: usize = thread::scope(|scope| {
            let threads =
                [0, 1, 2, 3].map(|thread| scope.spawn(move || admitted(thread * KEYS / 4)));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        expect(format_args!("requests allowed on day {day}"), total, KEYS as usize);
    }
}

/// While the keys around them are swept and their tables shrink, throttled keys stay throttled.
#[test]
fn shrinking_frees_no_throttled_key() {
    let limiter = Limiter::new("1/day");
    note("after a flood of keys has recovered, 4 threads check 500 throttled keys over and over");
    for _ in 0..4 {
        limiter.traffic(500..30_000, 0);
        limiter.clock.advance(Duration::from_hours(24));
        limiter.traffic(0..500, 0);
        let Limiter { keyed, clock } = &limiter;
        let is_allowed = |key: &u32| {
            clock.advance(Duration::from_millis(10));
            keyed.check(key).allowed
        };
        let admitted = || (0..500).cycle().take(15_000).filter(is_allowed).count();
        let total: usize = thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(admitted))
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .sum()
        });
        expect("requests allowed on throttled keys", total, 0);
        limiter.clock.advance(Duration::from_hours(24));
    }
}
