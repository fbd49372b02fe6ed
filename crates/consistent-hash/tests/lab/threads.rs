//! `SharedRing`. `races.rs` has the scenarios for the model checkers.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use consistent_hash::SharedRing;
use spec_kit::{expect, note};

use crate::traced::ring_of;

/// Readers go on while a change is being made, and see the ring as it was until the change is whole.
#[test]
fn readers_go_on_during_a_change() {
    note("a ring of [\"old\"]; an update removes \"old\", and then waits for another thread's get");
    let (ring, (sender, answer)) = (&SharedRing::new(ring_of(["old"])), mpsc::channel());
    let mut seen = None;
    thread::scope(|scope| {
        ring.update(|next| {
            next.remove("old");
            scope.spawn(move || sender.send(ring.get("key")));
            // This is only a guard against hanging: a ring that passes does not wait for it.
            seen = answer.recv_timeout(Duration::from_secs(3)).ok();
            next.add("new".to_string());
        });
    });
    let seen = seen.map_or("no answer until the change ended".into(), |owner| format!("{owner:?}"));
    expect("get during the change", seen, "Some(\"old\")");
    expect("get after it", ring.get("key").as_deref(), Some("new"));
}
