//! Threads that contend for one key. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use checked_sync::atomic::{AtomicUsize, Ordering::SeqCst};
use spec_kit::{call, expect, race};

use crate::traced::{Traced, failed};

/// However the callers interleave, exactly one loader runs, and every caller gets its value.
#[test]
fn exactly_one_load() {
    race(|workload| {
        let cache = Arc::new(Traced::new());
        let answers = workload.run(&cache, |cache, _| cache.load_with("a", "a loader", Ok).0);
        cache.has_loaded(1);
        answers.into_iter().for_each(|answer| expect("a caller's answer", answer, Ok(0)));
    });
}

/// When the first loader fails, at most one more runs. A waiter may share the failure, or try again.
#[test]
fn a_failure_starts_no_stampede() {
    race(|workload| {
        let cache = Arc::new(Traced::new());
        let fails_once = |before| if before == 0 { Err("down") } else { Ok(before) };
        let answers =
            workload.run(&cache, move |cache, _| cache.load_with("a", "fails once", fails_once).0);
        let is_fair = |answer: &_| [Ok(1), failed("down")].contains(answer);
        expect(
            "answers that are neither 1 nor the failure",
            answers.iter().find(|it| !is_fair(it)),
            None,
        );
        cache.load("a", Ok(1)).is(Ok(1));
    });
}

/// Once the source has changed and `invalidate` has returned, nobody who asks gets the old value.
#[test]
fn no_stale_value_outlives_an_invalidation() {
    race(|workload| {
        let shared = Arc::new((Traced::new(), AtomicUsize::new(0)));
        workload.run(&shared, |(cache, source), caller| {
            let mut least = 0;
            if caller.thread % 2 == 1 {
                least = call("the source changes", || source.fetch_add(1, SeqCst) + 1).0;
                cache.invalidate("a");
            }
            let answer = cache.load_with("a", "reads the source", |_| Ok(source.load(SeqCst)));
            _ = answer.satisfies(format!("at least {least}"), |it| {
                it.as_ref().is_ok_and(|&it| it >= least)
            });
        });
        let latest = shared.1.load(SeqCst);
        shared
            .0
            .get("a")
            .satisfies(format!("None or Some({latest})"), |it| it.is_none_or(|it| it == latest));
    });
}
