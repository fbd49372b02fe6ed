//! Generated programs for several threads.
//!
//! An insert need not be atomic, since it may set its bits one at a time. So the model says only
//! this: an insert's bits may be seen as soon as it has started, and must be once it has returned.

use bloom::{Shape, SharedFilter};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{Model, Program, Programs, Recorder, Subject, act, call};

use crate::naive::{Call, positions};

const ITEMS: u64 = 4;

#[derive(Clone)]
enum Event {
    InsertStarts {
        id: usize,
        bits: Vec<u64>,
    },
    InsertReturns {
        bits: Vec<u64>,
    },
    /// The call `id` has found all of `bits` set, or has not.
    Looks {
        id: usize,
        bits: Vec<u64>,
        all_set: bool,
    },
}

#[derive(Clone, Default, PartialEq)]
struct Bits {
    /// The bits of the inserts that have started, each with the id of its insert.
    maybe_set: Vec<(usize, u64)>,
    /// The bits of the inserts that have returned.
    surely_set: Vec<u64>,
}

impl Model for Bits {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::InsertStarts { id, bits } => {
                self.maybe_set.extend(bits.iter().map(|bit| (*id, *bit)));
            }
            Event::InsertReturns { bits } => self.surely_set.extend(bits),
            Event::Looks { id, bits, all_set: true } => {
                let set_by_another =
                    |bit| self.maybe_set.iter().any(|(by, set)| by != id && set == bit);
                if !bits.iter().all(set_by_another) {
                    return Err(
                        "the item should be new, since no other insert has all of its bits".into(),
                    );
                }
            }
            Event::Looks { bits, all_set: false, .. } => {
                if bits.iter().all(|bit| self.surely_set.contains(bit)) {
                    return Err(
                        "the item should be found, since earlier inserts set all of its bits"
                            .into(),
                    );
                }
            }
        }
        Ok(())
    }
}

struct Filter {
    shared: SharedFilter,
    shape: Shape,
}

impl Subject for Filter {
    type Setup = (usize, f64);
    type Call = (Call, u64);
    type Model = Bits;

    fn new(&(items, rate): &(usize, f64)) -> (Self, Bits) {
        let shared =
            act(format!("new({items}, {rate})"), || SharedFilter::new(items, rate).unwrap());
        (Self { shared, shape: Shape::new(items, rate).unwrap() }, Bits::default())
    }

    fn perform(&self, &(kind, item): &(Call, u64), recorder: &mut Recorder<Event>) {
        let id = recorder.id();
        let bits = positions(&self.shape, item);
        match kind {
            Call::Contains => {
                let found = call(format!("contains({item})"), || self.shared.contains(item)).0;
                recorder.record(Event::Looks { id, bits, all_set: found });
            }
            Call::Insert => {
                recorder.record_now(Event::InsertStarts { id, bits: bits.clone() });
                let was_new = call(format!("insert({item})"), || self.shared.insert(item)).0;
                recorder.record(Event::Looks { id, bits: bits.clone(), all_set: !was_new });
                recorder.record_now(Event::InsertReturns { bits });
            }
        }
    }
}

/// However threads interleave, an item is found once its insert has returned. But `contains` must
/// not return true, nor `insert` false, before inserts that cover all of its bits have started.
#[test]
fn an_insert_is_seen_once_it_has_returned() {
    let kind = prop_oneof![3 => Just(Call::Insert), 2 => Just(Call::Contains)];
    spec_kit::linearizable::<Filter>(Programs {
        count: 200,
        setup: select(vec![(2, 0.25), (4, 0.1), (40, 0.1)]).boxed(),
        call: (kind, 0..ITEMS).boxed(),
        max_threads: 3,
        last_calls: (0..ITEMS).map(|item| (Call::Contains, item)).collect(),
    });
}

/// A new item is told that it was new, also when another item sets one of its bits at the same time.
#[test]
fn a_shared_bit_does_not_hide_a_new_item() {
    let (items, rate) = (4, 0.1);
    let shape = Shape::new(items, rate).unwrap();
    for bit in positions(&shape, 0_u64) {
        let sharing = (1..10_000_u64).filter(|&other| positions(&shape, other).contains(&bit));
        for other in sharing.take(2) {
            let program = Program::<Filter> {
                seed: 0,
                setup: (items, rate),
                before: Vec::new(),
                threads: vec![vec![(Call::Insert, 0)], vec![(Call::Insert, other)]],
                after: vec![(Call::Contains, 0), (Call::Contains, other)],
            };
            spec_kit::linearizable_program(program, 150);
        }
    }
}
