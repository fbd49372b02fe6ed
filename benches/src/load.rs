//! Load generators for async calls: closed-loop, with a fixed number of callers, and open-loop, at
//! a fixed rate.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinSet, yield_now};

use crate::{Suite, TimingId};

/// A runtime with one thread, which leaves the other core of a two-core machine to the server.
pub fn single_threaded_runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().expect("a runtime")
}

/// Runs `measure` pinned to one core, with the servers that `start` creates pinned to another. The
/// load generator never sleeps, so a server on the same core would have to wait for the end of its
/// time slice.
pub fn on_two_cores<S, R: Send>(
    start: impl FnOnce() -> S + Send,
    measure: impl FnOnce(S) -> R + Send,
) -> R {
    let cores = core_affinity::get_core_ids().unwrap_or_default();
    let pin_to = |core: usize| cores.get(core).copied().map(core_affinity::set_for_current);
    let pinned = || {
        // A child process inherits the affinity of the thread that starts it.
        pin_to(1);
        let servers = start();
        pin_to(0);
        measure(servers)
    };
    std::thread::scope(|scope| scope.spawn(pinned).join().expect("the measurement does not panic"))
}

/// Times `callers` concurrent tasks, each of which awaits one call after another. Every call is
/// passed a different number, from which it can choose its key.
pub fn time_callers<F: Future<Output = ()> + Send>(
    suite: &mut Suite,
    id: TimingId<'_>,
    runtime: &Runtime,
    callers: u64,
    call: impl Fn(u64) -> F + Clone + Send + 'static,
) {
    let mut done = 0;
    suite.record(id, callers as usize, |bencher| {
        bencher.iter_custom(|rounds| {
            let time = run_callers(runtime, callers, done..done + rounds * callers, call.clone());
            done += rounds * callers;
            time
        });
    });
}

/// Makes one call for each of `numbers`, shared among `callers` concurrent tasks, and returns the
/// time taken.
pub fn run_callers<F: Future<Output = ()> + Send>(
    runtime: &Runtime,
    callers: u64,
    numbers: std::ops::Range<u64>,
    call: impl Fn(u64) -> F + Clone + Send + 'static,
) -> Duration {
    let start = Instant::now();
    let caller = |first| {
        let call = call.clone();
        let own_numbers = numbers.clone().skip(first).step_by(callers as usize);
        async move {
            for number in own_numbers {
                call(number).await;
            }
        }
    };
    runtime
        .block_on(async { JoinSet::from_iter((0..callers as usize).map(caller)).join_all().await });
    start.elapsed()
}

/// Starts `rate` calls per second, however slowly they are answered, and returns their latencies in
/// microseconds.
///
/// A latency is measured from when the call was due to start. This avoids coordinated omission: a
/// stall counts against every call that it delayed.
pub fn at_fixed_rate<F: Future<Output = ()> + Send + 'static>(
    runtime: &Runtime,
    rate: u64,
    seconds: u64,
    call: impl Fn(u64) -> F,
) -> Histogram<u64> {
    let latencies = Arc::new(Mutex::new(Histogram::new(3).expect("three digits are allowed")));
    let start = Instant::now();
    runtime.block_on(async {
        for number in 0..rate * seconds {
            let due = start + Duration::from_nanos(number * 1_000_000_000 / rate);
            // This spins because tokio's timer has a resolution of a millisecond, so sleeping would
            // send the calls in bursts.
            while Instant::now() < due {
                yield_now().await;
            }
            let answer = call(number);
            let latencies = Arc::clone(&latencies);
            tokio::spawn(async move {
                answer.await;
                *latencies.lock().unwrap() += due.elapsed().as_micros() as u64;
            });
        }
        // Each unfinished call holds a clone of the `Arc`.
        while Arc::strong_count(&latencies) > 1 {
            yield_now().await;
        }
    });
    let latencies = latencies.lock().unwrap();
    assert_eq!(latencies.len(), rate * seconds, "a call failed");
    latencies.clone()
}
