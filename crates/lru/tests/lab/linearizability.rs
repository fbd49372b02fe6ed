//! Generated programs for several threads, against the model in `naive.rs`.

use proptest::prelude::*;
use spec_kit::{Colliding, Model, Programs, Recorder, Subject, expect_answer, note};

use crate::Put;
use crate::naive::Naive;
use crate::shared::{Call, any_call};
use crate::traced::Shared;

#[derive(Clone)]
pub enum Event {
    Put {
        key: Colliding,
        value: usize,
        got: Put<Colliding, usize>,
    },
    Get {
        key: Colliding,
        got: Option<usize>,
    },
    /// `get_or_insert_with` has called `make`, which it may do only if the key was absent.
    Make {
        key: Colliding,
    },
    GetOrInsert {
        key: Colliding,
        value: usize,
        got: usize,
    },
    Keys {
        got: Vec<Colliding>,
    },
}

impl Model for Naive<Colliding> {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Put { key, value, got } => expect_answer(got, self.put(*key, *value)),
            Event::Get { key, got } => expect_answer(got, self.get(*key)),
            Event::Make { key } if self.peek(*key).is_some() => Err("a hit, with no `make`".into()),
            Event::Make { .. } => Ok(()),
            Event::GetOrInsert { key, value, got } => {
                expect_answer(got, self.get_or_insert(*key, *value))
            }
            Event::Keys { got } => expect_answer(got, self.keys()),
        }
    }
}

impl Subject for Shared<Colliding> {
    type Setup = usize;
    type Call = Call;
    type Model = Naive<Colliding>;

    fn new(&capacity: &usize) -> (Self, Self::Model) {
        (Self::new(capacity), Naive::new(capacity))
    }

    fn perform(&self, call: &Call, recorder: &mut Recorder<Event>) {
        let value = 100 + recorder.id();
        let event = match *call {
            Call::Put(key) => Event::Put { key, value, got: self.put(key, value).0 },
            Call::Get(key) => Event::Get { key, got: self.get(key).0 },
            Call::Keys => Event::Keys { got: self.keys().0 },
            Call::GetOrInsert(key) => {
                let on_make = || {
                    note("`make` runs");
                    recorder.record(Event::Make { key });
                };
                Event::GetOrInsert {
                    key,
                    value,
                    got: self.get_or_insert_with(key, value, on_make).0,
                }
            }
        };
        recorder.record(event);
    }
}

/// Each call takes effect at one instant. However threads interleave, their answers, and the order
/// that they leave, are those of the same calls made one at a time.
#[test]
fn every_call_is_atomic() {
    let [a, b, c] = [0, 1, 2].map(Colliding);
    spec_kit::linearizable::<Shared<Colliding>>(Programs {
        count: 400,
        setup: (1..=3_usize).boxed(),
        call: any_call(3).boxed(),
        max_threads: 3,
        // An access that was lost or counted twice may show only once other keys catch up.
        last_calls: vec![Call::Keys, Call::Get(a), Call::Get(b), Call::Get(c), Call::Keys],
    });
}
