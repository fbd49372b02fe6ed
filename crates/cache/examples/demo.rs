//! A hot key is missing, and twenty-five requests want it at once. How many reach the database?

use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use cache::Cache;

type Query<'a> = &'a dyn Fn() -> u32;

fn queries(read: impl Fn(&Cache<&'static str, u32>, Query<'_>) + Sync) -> f64 {
    let (cache, made, gate) = (Cache::unbounded(), AtomicU32::new(0), Barrier::new(25));
    let query = || {
        thread::sleep(Duration::from_millis(50));
        made.fetch_add(1, SeqCst)
    };
    let request = || {
        gate.wait();
        read(&cache, &query);
    };
    thread::scope(|scope| (0..25).for_each(|_| _ = scope.spawn(request)));
    made.into_inner().into()
}

fn main() {
    let naive = queries(|cache, query| {
        if cache.get(&"home").is_none() {
            cache.put("home", query());
        }
    });
    let single = queries(|cache, query| _ = cache.get_or_load("home", || Ok::<_, ()>(query())));
    let rows = [("get, query, then put", naive), ("get_or_load", single)];
    demo_kit::chart("Queries made by 25 requests for one missing key", "", rows);
}
