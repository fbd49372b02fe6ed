//! Twenty-five copies of one request arrive at once. How many charges are made?

use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use idempotency::{Clock, Idempotency, Key};

/// Runs `handle` on 25 threads at once, and returns how many charges were made. `handle` is given a
/// function that makes a slow charge, and the number of charges that had been made when it started.
fn charges(handle: impl Fn(&dyn Fn() -> u32, u32) + Sync) -> f64 {
    let made = AtomicU32::new(0);
    let gate = Barrier::new(25);
    let charge = || {
        thread::sleep(Duration::from_millis(50));
        made.fetch_add(1, SeqCst)
    };
    let request = || {
        gate.wait();
        handle(&charge, made.load(SeqCst));
    };
    thread::scope(|scope| (0..25).for_each(|_| _ = scope.spawn(request)));
    made.into_inner().into()
}

fn main() {
    let store = Idempotency::<u32, ()>::with_clock(Clock::system());
    let key = Key::new("customer-7", "order-42");
    let rows = [
        ("no key", charges(|charge, _| _ = charge())),
        ("check, charge, then record", charges(|charge, made| _ = (made == 0).then(charge))),
        ("claim, charge, then record", charges(|charge, _| _ = store.run(key, || Ok(charge())))),
    ];
    demo_kit::chart("Charges made by 25 copies of one request", "", rows);
}
