//! Generated programs for several threads, against the model in `naive.rs`.

use proptest::prelude::*;
use spec_kit::{Model, Program, Programs, Recorder, Subject, expect_answer};

use crate::naive::Naive;
use crate::traced::{Call, Counter};

#[derive(Clone)]
pub struct Event {
    timestamp: u64,
    call: Call,
    /// The count that the call returned, if it is one that counts.
    got: Option<u64>,
}

impl Model for Naive {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        let counts = event.got.zip(self.perform(event.call, event.timestamp));
        counts.map_or(Ok(()), |(got, expected)| expect_answer(&got, expected))
    }
}

impl Subject for Counter {
    type Setup = u64;
    type Call = (u64, Call);
    type Model = Naive;

    fn new(&window: &u64) -> (Self, Naive) {
        (Self::with(window, []), Naive::new(window))
    }

    fn perform(&self, &(timestamp, call): &(u64, Call), recorder: &mut Recorder<Event>) {
        let got = self.perform(call, timestamp).map(|answer| answer.0);
        recorder.record(Event { timestamp, call, got });
    }
}

/// Each call takes effect at one instant. However threads interleave, every count is one that the
/// same calls could give if they were made one at a time.
#[test]
fn every_call_is_atomic() {
    let call = prop_oneof![
        3 => Just(Call::Hit),
        3 => (2..=4_u64).prop_map(Call::Add),
        3 => Just(Call::Count),
        1 => (1..=2_u64).prop_map(Call::CountLast),
    ];
    // Most calls share a second or two, as they would in practice.
    let timestamp = prop_oneof![2 => 2..=3_u64, 1 => 0..=6_u64];
    spec_kit::linearizable::<Counter>(Programs {
        count: 600,
        setup: (1..=3_u64).boxed(),
        call: (timestamp, call).boxed(),
        max_threads: 3,
        last_calls: vec![(0, Call::Count), (0, Call::CountLast(1)), (6, Call::Count)],
    });
}

/// A count that includes a thread's later hits includes its earlier ones too, even if they are kept
/// in different places.
#[test]
fn a_count_skips_no_earlier_hit() {
    let (one_hit, two_hits) = ((2, Call::Hit), (2, Call::Add(2)));
    for hits in [[one_hit, two_hits], [two_hits, one_hit]] {
        let program = Program::<Counter> {
            seed: 0,
            setup: 3,
            before: hits.to_vec(),
            threads: vec![vec![(2, Call::Count)], hits.to_vec()],
            after: vec![(2, Call::Count)],
        };
        spec_kit::linearizable_program(program, 150);
    }
}
