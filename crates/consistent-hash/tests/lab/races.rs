//! Readers and writers at once. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use consistent_hash::SharedRing;
use spec_kit::{act, call, expect, race};

use crate::traced::small_ring_of;

/// While one node replaces another, a reader sees the old owner or the new, and never neither.
#[test]
fn a_reader_sees_the_old_owner_or_the_new() {
    race(|workload| {
        let ring = Arc::new(SharedRing::new(small_ring_of([0])));
        workload.run(&ring, |ring, caller| {
            if caller.thread > 0 {
                call("get(\"key\")", || ring.get("key")).satisfies("some node", Option::is_some);
                return;
            }
            let (old, new) = (caller.call.to_string(), (caller.call + 1).to_string());
            act(format!("update(remove {old:?}, add {new:?})"), || {
                ring.update(|ring| {
                    ring.remove(old.as_str());
                    ring.add(new);
                });
            });
        });
    });
}

/// When several threads change the ring at once, none of the changes is lost.
#[test]
fn no_change_is_lost() {
    race(|workload| {
        let ring = Arc::new(SharedRing::new(small_ring_of([""; 0])));
        workload.once().run(&ring, |ring, caller| {
            let add = || ring.update(|ring| _ = ring.add(caller.id.to_string()));
            act(format!("update(add \"{}\")", caller.id), add);
        });
        ring.update(|ring| expect("nodes", ring.len(), workload.threads));
    });
}
