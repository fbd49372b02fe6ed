//! Keys do not hold each other up. `races.rs` has the close calls on one key.

use std::cell::Cell;
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use spec_kit::{note, require};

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
    let (keyed, (done, finished)) = (&limiter.keyed, mpsc::channel());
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
