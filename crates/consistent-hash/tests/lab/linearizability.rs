//! Generated programs of lookups and updates for several threads, against a set of names.

use std::collections::BTreeSet;

use consistent_hash::{Ring, SharedRing};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{Model, Program, Programs, Recorder, Subject, act, call, expect_answer, note};

use crate::shared::{Change, NAMES, any_changes};
use crate::traced::{replicas, ring_with_points};

const POINTS: u16 = 2;
const KEYS: [&str; 3] = ["x", "y", "z"];

#[derive(Debug, Clone)]
enum Call {
    Get(&'static str),
    Update { changes: Vec<Change>, is_slow: bool },
}

#[derive(Clone)]
enum Event {
    /// `preference` is every node, in the order in which they would own the key.
    Get { preference: Vec<String>, got: Option<String> },
    /// `saw` is the nodes on the ring that the update was given.
    Update { changes: Vec<Change>, saw: BTreeSet<String> },
    /// An update may wait for another. A lookup may not.
    UpdateWaits,
}

#[derive(Clone, PartialEq)]
struct Nodes(BTreeSet<String>);

impl Model for Nodes {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Get { preference, got } => {
                expect_answer(&got.as_ref(), preference.iter().find(|name| self.0.contains(*name)))
            }
            Event::Update { saw, .. } if *saw != self.0 => {
                Err(format!("an update that starts from the nodes {:?}, not from {saw:?}", self.0))
            }
            Event::Update { changes, .. } => {
                for change in changes {
                    match *change {
                        Change::Add(name) => self.0.insert(name.into()),
                        Change::Remove(name) => self.0.remove(name),
                    };
                }
                Ok(())
            }
            Event::UpdateWaits => Ok(()),
        }
    }
}

struct Shared {
    ring: SharedRing<String>,
    /// A plain ring of every node, from which to learn who would own a key.
    every_node: Ring<String>,
}

impl Shared {
    fn update(&self, changes: &[Change], is_slow: bool, recorder: &mut Recorder<Event>) {
        recorder.may_wait(Event::UpdateWaits);
        let mut saw = BTreeSet::new();
        let make_changes = |ring: &mut Ring<String>| {
            saw.extend(replicas(ring, "any key", NAMES.len()));
            changes.iter().for_each(|change| change.make(ring));
            if is_slow {
                note("the change is slow");
                recorder.pause();
            }
        };
        act(format!("update({changes:?})"), || self.ring.update(make_changes));
        recorder.record(Event::Update { changes: changes.to_vec(), saw });
    }
}

impl Subject for Shared {
    type Setup = usize;
    type Call = Call;
    type Model = Nodes;

    fn new(&count: &usize) -> (Self, Nodes) {
        let names = &NAMES[..count];
        note(format_args!("a shared ring of {names:?}"));
        let ring = SharedRing::new(ring_with_points(POINTS, names));
        let model = Nodes(names.iter().map(|name| name.to_string()).collect());
        (Self { ring, every_node: ring_with_points(POINTS, NAMES) }, model)
    }

    fn perform(&self, kind: &Call, recorder: &mut Recorder<Event>) {
        match kind {
            Call::Get(key) => {
                let got = call(format!("get({key:?})"), || self.ring.get(*key)).0;
                let preference = replicas(&self.every_node, key, NAMES.len());
                recorder.record(Event::Get { preference, got });
            }
            Call::Update { changes, is_slow } => self.update(changes, *is_slow, recorder),
        }
    }
}

/// Each lookup and each update takes effect at one instant, and no lookup waits for a change.
#[test]
fn every_call_is_atomic() {
    let update = (any_changes(), any::<bool>())
        .prop_map(|(changes, is_slow)| Call::Update { changes, is_slow });
    let read_nodes = Call::Update { changes: Vec::new(), is_slow: false };
    spec_kit::linearizable::<Shared>(Programs {
        count: 200,
        setup: (0..=2_usize).boxed(),
        call: prop_oneof![select(&KEYS[..]).prop_map(Call::Get), update].boxed(),
        max_threads: 3,
        last_calls: KEYS.map(Call::Get).into_iter().chain([read_nodes]).collect(),
    });
}

/// A reader that has seen a ring never sees an older one, however many updates overtake its lookups.
#[test]
fn a_reader_never_goes_back() {
    let replace = |old, new| Call::Update {
        changes: vec![Change::Remove(old), Change::Add(new)],
        is_slow: false,
    };
    let program = Program::<Shared> {
        seed: 0,
        setup: 1,
        before: Vec::new(),
        threads: vec![vec![replace("a", "b"), replace("b", "c")], vec![Call::Get("x"); 2]],
        after: Vec::new(),
    };
    spec_kit::linearizable_program(program, 3_000);
}
