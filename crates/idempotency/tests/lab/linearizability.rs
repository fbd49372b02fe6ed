//! Generated programs for several threads and a clock that moves, against the states of each key.

use idempotency::{Error, Failure, Key, Origin};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{
    Model, Programs, Recorder, Subject, catch_injected_panic, expect_answer, inject_panic, note,
};

use crate::naive::response;
use crate::traced::{OperationResult, Response, Store};

const IDS: [&str; 2] = ["a", "b"];
const TTL_HOURS: u64 = 24;

/// A key, as an index into `IDS`, and a payload.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Request {
    key: usize,
    payload: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Behaviour {
    Succeeds,
    Fails(Failure<&'static str>),
    Panics,
}

#[derive(Debug, Clone, Copy)]
pub enum Call {
    Run { request: Request, behaviour: Behaviour, is_slow: bool },
    WaitHours(u64),
}

#[derive(Clone)]
pub enum Event {
    HoursPass(u64),
    /// A call is waiting, when no other thread can go on.
    Waits(Request),
    /// A call has returned without running its operation.
    Answered {
        request: Request,
        got: Response,
    },
    /// A call's operation has started.
    Claims(Request),
    OperationEnds {
        key: usize,
    },
    /// A call has ended its claim. `result` is `None` if the operation panicked.
    Releases {
        key: usize,
        owner: usize,
        result: Option<OperationResult>,
        got: Option<Response>,
    },
    Returns {
        key: usize,
        owner: usize,
    },
}

#[derive(Clone, PartialEq)]
enum State {
    Free,
    Running {
        payload: &'static str,
        ended_at: u64,
    },
    /// The TTL starts at some time from the operation's end until its owner returns.
    Done {
        payload: &'static str,
        result: OperationResult,
        owner: usize,
        ended_at: u64,
        returned_at: Option<u64>,
    },
}

#[derive(Clone, PartialEq)]
pub struct Keys {
    /// In hours.
    now: u64,
    states: [State; IDS.len()],
}

impl Keys {
    /// The answer that a request may get without running its operation, if there is one.
    fn stored_answer(&self, request: Request) -> Option<Response> {
        match self.states[request.key] {
            State::Done { returned_at: Some(latest), .. } if self.now >= latest + TTL_HOURS => None,
            State::Done { payload, .. } | State::Running { payload, .. }
                if payload != request.payload =>
            {
                Some(Err(Error::Mismatch))
            }
            State::Done { result, .. } => Some(response(result, Origin::Replay)),
            _ => None,
        }
    }

    fn may_be_claimed(&self, key: usize) -> bool {
        match self.states[key] {
            State::Free => true,
            State::Running { .. } => false,
            State::Done { ended_at, .. } => self.now >= ended_at + TTL_HOURS,
        }
    }

    /// What a request should do in this state, in words.
    fn expected(&self, request: Request) -> String {
        match self.stored_answer(request) {
            Some(answer) => format!("{answer:?}"),
            None if self.may_be_claimed(request.key) => "it runs its operation".into(),
            None => "it waits for the operation that is running".into(),
        }
    }
}

impl Model for Keys {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        match *event {
            Event::HoursPass(hours) => self.now += hours,
            Event::Waits(request) if matches!(self.states[request.key], State::Running { .. }) => {}
            Event::Answered { request, ref got }
                if self.stored_answer(request).as_ref() == Some(got) => {}
            Event::Claims(Request { key, payload }) if self.may_be_claimed(key) => {
                self.states[key] = State::Running { payload, ended_at: self.now };
            }
            Event::Waits(request) | Event::Answered { request, .. } | Event::Claims(request) => {
                return Err(self.expected(request));
            }
            Event::OperationEnds { key } => {
                if let State::Running { ended_at, .. } = &mut self.states[key] {
                    *ended_at = self.now;
                }
            }
            Event::Releases { key, owner, result, ref got } => {
                expect_answer(got, result.map(|result| response(result, Origin::First)))?;
                self.states[key] = match (&self.states[key], result) {
                    (_, Some(Err(Failure::Retryable(_)))) => State::Free,
                    (&State::Running { payload, ended_at }, Some(result)) => {
                        State::Done { payload, result, owner, ended_at, returned_at: None }
                    }
                    _ => State::Free,
                };
            }
            Event::Returns { key, owner: returning } => {
                if let State::Done { owner, returned_at, .. } = &mut self.states[key]
                    && *owner == returning
                {
                    *returned_at = Some(self.now);
                }
            }
        }
        Ok(())
    }
}

fn run(
    store: &Store,
    request: Request,
    behaviour: Behaviour,
    is_slow: bool,
    recorder: &mut Recorder<Event>,
) {
    let Request { key, payload } = request;
    let owner = recorder.id();
    let result = match behaviour {
        Behaviour::Succeeds => Some(Ok(owner)),
        Behaviour::Fails(failure) => Some(Err(failure)),
        Behaviour::Panics => None,
    };
    let mut has_run = false;
    recorder.may_wait(Event::Waits(request));
    let operation = |_| {
        has_run = true;
        note(format_args!("the operation of {:?} starts", IDS[key]));
        recorder.record(Event::Claims(request));
        checked_sync::allow_switch();
        if is_slow || result.is_none() {
            recorder.pause();
        }
        note(result.map_or("it panics".into(), |result| format!("it returns {result:?}")));
        recorder.record_now(Event::OperationEnds { key });
        result.unwrap_or_else(|| inject_panic())
    };
    let with_payload =
        if payload.is_empty() { String::new() } else { format!(" with {payload:?}") };
    let text = format!("run({:?}{with_payload})", IDS[key]);
    let whole_key = Key::new("s", IDS[key]).with_payload(payload);
    match catch_injected_panic(|| store.run_with(text, whole_key, operation).0) {
        Some(got) if !has_run => recorder.record(Event::Answered { request, got }),
        got => {
            recorder.record(Event::Releases { key, owner, result, got });
            recorder.record_now(Event::Returns { key, owner });
        }
    }
}

impl Subject for Store {
    type Setup = ();
    type Call = Call;
    type Model = Keys;

    fn new((): &()) -> (Self, Keys) {
        (Self::new(), Keys { now: 0, states: [State::Free, State::Free] })
    }

    fn perform(&self, call: &Call, recorder: &mut Recorder<Event>) {
        match *call {
            Call::Run { request, behaviour, is_slow } => {
                run(self, request, behaviour, is_slow, recorder);
            }
            Call::WaitHours(hours) => {
                self.wait_hours(hours);
                recorder.record_now(Event::HoursPass(hours));
            }
        }
    }
}

/// However threads interleave, one operation at most runs for a key at a time, and every other caller
/// gets what is stored for it. A caller waits only while an operation for its own key is running.
#[test]
fn every_call_follows_the_state_of_its_key() {
    let request = (0..IDS.len(), select(vec!["", "", "", "", "x"]))
        .prop_map(|(key, payload)| Request { key, payload });
    let behaviour = prop_oneof![
        3 => Just(Behaviour::Succeeds),
        1 => Just(Behaviour::Fails(Failure::Final("no"))),
        3 => Just(Behaviour::Fails(Failure::Retryable("down"))),
        2 => Just(Behaviour::Panics),
    ];
    let run = (request, behaviour, any::<bool>())
        .prop_map(|(request, behaviour, is_slow)| Call::Run { request, behaviour, is_slow });
    let read = |key| Call::Run {
        request: Request { key, payload: "" },
        behaviour: Behaviour::Fails(Failure::Retryable("down")),
        is_slow: false,
    };
    spec_kit::linearizable::<Store>(Programs {
        count: 200,
        setup: Just(()).boxed(),
        call: prop_oneof![4 => run, 1 => select(vec![12, 24]).prop_map(Call::WaitHours)].boxed(),
        max_threads: 5,
        last_calls: [read(0), read(1), Call::WaitHours(12)].repeat(3),
    });
}
