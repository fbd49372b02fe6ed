//! Threads that contend for one word. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use bloom::SharedFilter;
use spec_kit::{call, expect, race};

/// Of threads that insert one item at once, each then finds it, and at least one is told it was new.
#[test]
fn one_item_from_many_threads() {
    race(|workload| {
        let filter = Arc::new(SharedFilter::new(1, 0.25).unwrap());
        call("contains(\"k\")", || filter.contains("k")).is(false);
        let news = workload.run(&filter, |filter, _| {
            let was_new = call("insert(\"k\")", || filter.insert("k")).0;
            call("contains(\"k\")", || filter.contains("k")).is(true);
            was_new
        });
        expect("someone was told that it was new", news.contains(&true), true);
        call("insert(\"k\")", || filter.insert("k")).is(false);
    });
}

/// Once an insert has returned, every thread finds the item. One thread's write to a word must not
/// undo another's.
#[test]
fn no_insert_is_lost() {
    race(|workload| {
        let filter = Arc::new(SharedFilter::new(workload.total(), 0.25).unwrap());
        workload.run(&filter, |filter, caller| {
            call(format!("insert({})", caller.id), || filter.insert(caller.id));
            // So that the threads have something in common, whatever the layout.
            call("insert(\"k\")", || filter.insert("k"));
        });
        (0..workload.total())
            .for_each(|item| call(format!("contains({item})"), || filter.contains(item)).is(true));
    });
}
