//! Threads that contend for one second. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use spec_kit::race;

use crate::traced::Counter;

/// No hit is lost or counted twice while an old second makes way for a new one.
#[test]
fn no_hit_is_lost_when_a_bucket_turns_over() {
    race(|workload| {
        let counter = Arc::new(Counter::with(10, [1]));
        workload.run(&counter, |counter, _| counter.hit(11));
        counter.count(11).is(workload.total() as u64);
    });
}

/// A hit that is a whole window late never lands in the newer second that it races with.
#[test]
fn a_late_hit_never_lands_in_a_newer_second() {
    race(|workload| {
        let counter = Arc::new(Counter::with(10, [1]));
        workload
            .run(&counter, |counter, caller| counter.hit(if caller.thread == 0 { 11 } else { 1 }));
        counter.count(11).is(workload.calls as u64);
    });
}

/// A count sees all of its own thread's earlier hits, and never more hits than there are.
#[test]
fn counting_while_others_hit() {
    race(|workload| {
        let counter = Arc::new(Counter::with(10, []));
        let most = workload.total() as u64;
        workload.run(&counter, move |counter, caller| {
            counter.hit(caller.id as u64 % 2);
            let possible = caller.call as u64 + 1..=most;
            counter.count(1).satisfies(format!("{possible:?}"), |count| possible.contains(count));
        });
        counter.count(1).is(most);
    });
}
