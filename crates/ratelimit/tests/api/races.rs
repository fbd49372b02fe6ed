//! Races on one key under every algorithm, and on the concurrency limiter. They run on real
//! threads, and under the model checkers loom and shuttle.

use std::sync::Arc;
use std::time::Duration;

use checked_sync::atomic::{AtomicUsize, Ordering::SeqCst};
use ratelimit::{Builder, Concurrency, Decision, Kind, ManualClock};
use spec_kit::{Workload, call, expect, race};

use crate::support::{Readable, at};
use crate::{REFUSING, algorithm};

/// The situation in which the threads race.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    FirstUse,
    Sweep,
    AtTheCap,
}

/// The threads get, in some order, exactly the decisions that one caller would have got by making
/// the same calls one after another. So exactly the limit is admitted, and any delays are exact.
fn matches_one_caller(workload: Workload, kind: Kind, moment: Moment) {
    let limit = 100.min(workload.total() / 2);
    let prepared = || {
        let clock = ManualClock::new();
        let builder = Builder::new(algorithm(kind, &format!("{limit}/min"))).clock(&clock);
        let limiter = builder.max_keys(if moment == Moment::AtTheCap { 0 } else { 16 }).keyed();
        if moment == Moment::Sweep {
            _ = limiter.check("k");
            clock.set(at(3_600.0));
        }
        Arc::new(limiter)
    };
    let alone = prepared();
    let mut expected: Vec<_> = (0..workload.total()).map(|_| alone.check("k")).collect();
    let mut got = workload.run(&prepared(), move |limiter, caller| {
        if moment == Moment::Sweep && caller.id == 0 {
            _ = limiter.peek("a call on another key sweeps", 0);
        }
        call("check(\"k\")", || Readable(limiter.check("k"))).0.0
    });
    let order = |decision: &Decision| (decision.allowed, decision.reset_after, decision.remaining);
    expected.sort_by_key(order);
    got.sort_by_key(order);
    let admitted = got.iter().filter(|decision| decision.allowed).count();
    expect(kind, admitted, if REFUSING.contains(&kind) { limit } else { workload.total() });
    got.into_iter()
        .zip(expected)
        .for_each(|(got, expected)| expect(kind, Readable(got), Readable(expected)));
}

fn for_each_algorithm(moment: Moment) {
    for &kind in Kind::ALL {
        race(move |workload| matches_one_caller(workload, kind, moment));
    }
}

#[test]
fn on_first_use() {
    for_each_algorithm(Moment::FirstUse);
}

#[test]
fn during_the_sweep() {
    for_each_algorithm(Moment::Sweep);
}

#[test]
fn at_the_cap() {
    for_each_algorithm(Moment::AtTheCap);
}

#[test]
fn the_cap_holds_across_shards() {
    race(|workload| {
        let builder =
            Builder::new(algorithm(Kind::TokenBucket, "1/min")).clock(&ManualClock::new());
        let limiter = Arc::new(builder.max_keys(32).keyed());
        (0..31).for_each(|key| _ = limiter.check(&(usize::MAX - key)));
        workload.once().run(&limiter, |limiter, caller| limiter.check(&caller.id));
        expect("keys", limiter.len(), 32);
    });
}

#[test]
fn one_permit_admits_one_at_a_time_and_wakes_every_waiter() {
    race(|workload| {
        let shared = Arc::new((Concurrency::with_queue(1, 16).unwrap(), AtomicUsize::new(0)));
        workload.run(&shared, |(limit, inside), caller| {
            if caller.id == 1 {
                return drop(limit.acquire());
            }
            let _permit = limit.acquire_blocking(Duration::MAX).unwrap();
            expect("others inside", inside.fetch_add(1, SeqCst), 0);
            inside.fetch_sub(1, SeqCst);
        });
        expect("free and waiting", (shared.0.available(), shared.0.waiting()), (1, 0));
    });
}
