//! The shared ring from one thread, against a plain ring.

use consistent_hash::{Ring, SharedRing};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{act, call, catch_injected_panic, expect, inject_panic, note};

use crate::traced::{keys, owners, small_ring_of};

pub const NAMES: [&str; 3] = ["a", "b", "c"];

#[derive(Debug, Clone, Copy)]
pub enum Change {
    Add(&'static str),
    Remove(&'static str),
}

impl Change {
    pub fn make(self, ring: &mut Ring<String>) {
        match self {
            Self::Add(name) => _ = ring.add(name.to_string()),
            Self::Remove(name) => _ = ring.remove(name),
        }
    }
}

/// The changes that one update makes.
pub fn any_changes() -> impl Strategy<Value = Vec<Change>> {
    let name = || select(&NAMES[..]);
    vec(prop_oneof![name().prop_map(Change::Add), name().prop_map(Change::Remove)], 1..=2)
}

/// After each update, the shared ring places keys as a plain ring with the same changes does.
#[test]
fn agrees_with_a_plain_ring() {
    spec_kit::check_random_calls(0..=3_usize, any_changes(), |count, updates| {
        note(format_args!("a shared ring of {:?}", &NAMES[..count]));
        let mut plain = small_ring_of(&NAMES[..count]);
        let shared = SharedRing::new(plain.clone());
        for changes in updates.iter().take(12) {
            for key in keys(4) {
                let expected = plain.get(key.as_str()).cloned();
                call(format!("get({key:?})"), || shared.get(key.as_str())).is(expected);
            }
            let update = |ring: &mut Ring<String>| {
                expect("owners on the ring to be changed", owners(ring, 4), owners(&plain, 4));
                changes.iter().for_each(|change| change.make(ring));
            };
            act(format!("update({changes:?})"), || shared.update(update));
            changes.iter().for_each(|change| change.make(&mut plain));
        }
    });
}

/// A change is made whole or not at all. If it panics half way, readers go on seeing the old ring.
#[test]
fn a_change_that_panics_is_not_made() {
    note("a shared ring of [\"old\"]; an update removes \"old\", and then panics");
    let ring = SharedRing::new(small_ring_of(["old"]));
    catch_injected_panic(|| {
        ring.update(|next| {
            next.remove("old");
            inject_panic()
        });
    });
    call("get(\"key\")", || ring.get("key")).is(Some("old".to_string()));
    note("an update that changes nothing");
    spec_kit::ignoring_panics(|| ring.update(|_| ()));
    call("get(\"key\")", || ring.get("key")).is(Some("old".to_string()));
}

/// A node that has more to it than its name.
#[derive(Debug, Clone, PartialEq)]
struct Server {
    name: &'static str,
    port: u16,
}

impl AsRef<str> for Server {
    fn as_ref(&self) -> &str {
        self.name
    }
}

impl AsRef<[u8]> for Server {
    fn as_ref(&self) -> &[u8] {
        self.name.as_bytes()
    }
}

/// A node is more than its name. One that replaces another of the same name is the one that is
/// returned.
#[test]
fn a_node_can_be_replaced_by_another_of_its_name() {
    let server = |port| Server { name: "a", port };
    let shared = SharedRing::new(Ring::new());
    for port in 1..=3 {
        let replace = |ring: &mut Ring<Server>| {
            expect("the node removed", ring.remove("a"), (port > 1).then(|| server(port - 1)));
            ring.add(server(port));
        };
        act(format!("update(remove \"a\", add {:?})", server(port)), || shared.update(replace));
        call("get(\"key\")", || shared.get("key")).is(Some(server(port)));
    }
}
