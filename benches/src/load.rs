//! Load on something that is awaited: a fixed number of callers, or a fixed rate.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinSet, yield_now};

use crate::Suite;

/// One thread, which leaves the other core of a small machine to the server.
pub fn one_thread() -> Runtime {
    Builder::new_current_thread().enable_all().build().expect("a runtime")
}

/// Runs `measure` on one core, with the servers that `start` makes on another. A load generator
/// never sleeps, and a server that is woken on its core would wait out a time slice.
pub fn on_two_cores<S, R: Send>(
    start: impl FnOnce() -> S + Send,
    measure: impl FnOnce(S) -> R + Send,
) -> R {
    let cores = core_affinity::get_core_ids().unwrap_or_default();
    let move_to = |core: usize| cores.get(core).copied().map(core_affinity::set_for_current);
    let pinned = || {
        move_to(1);
        let servers = start();
        move_to(0);
        measure(servers)
    };
    std::thread::scope(|scope| scope.spawn(pinned).join().expect("the measurement does not panic"))
}

/// Times `callers` tasks that each await one call after another. Each call has its own number.
pub fn time_callers<F: Future<Output = ()> + Send>(
    suite: &mut Suite,
    id: [&str; 3],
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

/// How long `callers` tasks take to make the calls with these numbers between them.
pub fn run_callers<F: Future<Output = ()> + Send>(
    runtime: &Runtime,
    callers: u64,
    numbers: std::ops::Range<u64>,
    call: impl Fn(u64) -> F + Clone + Send + 'static,
) -> Duration {
    let start = Instant::now();
    let caller = |first| {
        let (call, own) = (call.clone(), numbers.clone().skip(first).step_by(callers as usize));
        async move {
            for number in own {
                call(number).await;
            }
        }
    };
    runtime
        .block_on(async { JoinSet::from_iter((0..callers as usize).map(caller)).join_all().await });
    start.elapsed()
}

/// Starts `rate` calls a second, however slow the answers. A latency, in microseconds, counts from
/// when its call was due, so a stall is charged to every call that it held up.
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
            // tokio's timer has steps of a millisecond, which would send the calls in bursts.
            while Instant::now() < due {
                yield_now().await;
            }
            let (answer, latencies) = (call(number), Arc::clone(&latencies));
            tokio::spawn(async move {
                answer.await;
                *latencies.lock().unwrap() += due.elapsed().as_micros() as u64;
            });
        }
        while Arc::strong_count(&latencies) > 1 {
            yield_now().await;
        }
    });
    let latencies = latencies.lock().unwrap();
    assert_eq!(latencies.len(), rate * seconds, "a call failed");
    latencies.clone()
}
