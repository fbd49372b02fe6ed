//! Generated programs for several threads, against a map of values and of the loads under way.

use std::fmt::Debug;

use cache::{Cache, LoadError};
use proptest::prelude::*;
use spec_kit::{
    Colliding, Model, Programs, Recorder, Subject, act, call, catch_injected_panic, expect_answer,
    inject_panic, note,
};

/// The two keys have the same hash.
const KEYS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Behaviour {
    Succeeds,
    Fails,
    /// Callers of one key may have different error types, and then cannot share an error.
    FailsWithAnotherType,
    Panics,
}

#[derive(Debug, Clone, Copy)]
enum Call {
    Get(usize),
    Put(usize),
    Invalidate(usize),
    Load { key: usize, behaviour: Behaviour, is_slow: bool },
}

/// A value or an error. Each is the id of the call that made it.
type Answer = Result<usize, usize>;

/// One call of `get_or_load`.
#[derive(Clone, Copy, PartialEq)]
struct Load {
    id: usize,
    key: usize,
    /// What its loader gives, or `None` if it panics.
    result: Option<Answer>,
}

#[derive(Clone)]
enum Event {
    Get {
        key: usize,
        got: Option<usize>,
    },
    Put {
        key: usize,
        value: usize,
    },
    Invalidate {
        key: usize,
        got: bool,
    },
    /// `get_or_load` is called.
    Begins(Load),
    /// It is waiting, when no other thread can go on.
    Waits(Load),
    /// It has returned without running its loader.
    Answered {
        load: Load,
        got: Answer,
    },
    LoaderStarts(Load),
    /// It has returned after running its loader, or has passed on its panic.
    Finishes {
        load: Load,
        got: Option<Answer>,
    },
}

#[derive(Clone, Default, PartialEq)]
struct Loads {
    values: [Option<usize>; KEYS],
    /// Each key's load that is under way, unless a put or an invalidation has made that stale.
    current: [Option<Load>; KEYS],
    /// The calls that have begun, and have neither been answered nor started a loader. Each has the
    /// loads that it may share: those that have been current since it began.
    callers: Vec<(Load, Vec<Load>)>,
    /// The loads that are under way, stale or not.
    running: Vec<Load>,
}

impl Loads {
    fn shareable(&self, load: Load) -> impl Iterator<Item = &Load> {
        self.callers.iter().filter(move |(caller, _)| *caller == load).flat_map(|(_, loads)| loads)
    }

    /// What a call for `key` should do in this state, in words.
    fn expected(&self, key: usize) -> String {
        match (self.values[key], self.current[key]) {
            (Some(value), _) => format!("Ok({value})"),
            (None, Some(_)) => "it waits for the load that is under way".into(),
            (None, None) => "it runs its loader".into(),
        }
    }

    fn may_answer(&self, load: Load, got: Answer) -> bool {
        self.values[load.key].map(Ok) == Some(got)
            || self.shareable(load).any(|shared| shared.result == Some(got))
    }

    fn start_loader(&mut self, load: Load) {
        self.callers.retain(|(caller, _)| *caller != load);
        let same_key = self.callers.iter_mut().filter(|(caller, _)| caller.key == load.key);
        same_key.for_each(|(_, loads)| loads.push(load));
        self.current[load.key] = Some(load);
        self.running.push(load);
    }

    fn finish(&mut self, load: Load, got: Option<Answer>) -> Result<(), String> {
        self.running.retain(|other| *other != load);
        if self.current[load.key].take_if(|current| *current == load).is_some() {
            self.values[load.key] = load.result.and_then(Result::ok);
        } else if got.is_some() && got == self.values[load.key].map(Ok) {
            // A stale load may give its caller the newer value in place of its own.
            return Ok(());
        }
        expect_answer(&got, load.result)
    }
}

impl Model for Loads {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), String> {
        match *event {
            Event::Get { key, got } => return expect_answer(&got, self.values[key]),
            Event::Put { key, value } => {
                self.current[key] = None;
                self.values[key] = Some(value);
            }
            Event::Invalidate { key, got } => {
                self.current[key] = None;
                return expect_answer(&got, self.values[key].take().is_some());
            }
            Event::Begins(load) => {
                self.callers.push((load, Vec::from_iter(self.current[load.key])));
            }
            Event::Waits(load)
                if self.shareable(load).any(|shared| self.running.contains(shared)) => {}
            Event::Answered { load, got } if self.may_answer(load, got) => {
                self.callers.retain(|(caller, _)| *caller != load);
            }
            Event::LoaderStarts(load)
                if self.values[load.key].is_none() && self.current[load.key].is_none() =>
            {
                self.start_loader(load);
            }
            Event::Waits(load) | Event::Answered { load, .. } | Event::LoaderStarts(load) => {
                return Err(self.expected(load.key));
            }
            Event::Finishes { load, got } => return self.finish(load, got),
        }
        Ok(())
    }
}

struct Shared(Cache<Colliding, usize>);

impl Shared {
    /// Calls `get_or_load` with a loader whose error type is `E`.
    fn load<E>(&self, load: Load, is_slow: bool, recorder: &mut Recorder<Event>)
    where
        E: TryFrom<usize, Error: Debug> + Into<usize> + Copy + Send + Sync + 'static,
    {
        recorder.record_now(Event::Begins(load));
        recorder.may_wait(Event::Waits(load));
        let mut has_run = false;
        let loader = || {
            has_run = true;
            note(format_args!("the loader of {} starts", load.key));
            recorder.record(Event::LoaderStarts(load));
            checked_sync::allow_switch();
            if is_slow || load.result.is_none() {
                recorder.pause();
            }
            note(load.result.map_or("it panics".into(), |result| format!("it returns {result:?}")));
            recorder.mark();
            load.result.unwrap_or_else(|| inject_panic()).map_err(|id| E::try_from(id).unwrap())
        };
        let get_or_load = || {
            self.0.get_or_load(Colliding(load.key), loader).map_err(|error| match error {
                LoadError::Failed(error) => (*error).into(),
                _ => usize::MAX,
            })
        };
        match catch_injected_panic(|| call(format!("get_or_load({})", load.key), get_or_load).0) {
            Some(got) if !has_run => recorder.record(Event::Answered { load, got }),
            got => recorder.record(Event::Finishes { load, got }),
        }
    }
}

impl Subject for Shared {
    type Setup = ();
    type Call = Call;
    type Model = Loads;

    fn new((): &()) -> (Self, Loads) {
        (Self(act("a new cache", Cache::unbounded)), Loads::default())
    }

    fn perform(&self, kind: &Call, recorder: &mut Recorder<Event>) {
        let id = recorder.id();
        match *kind {
            Call::Get(key) => {
                let got = call(format!("get({key})"), || self.0.get(&Colliding(key))).0;
                recorder.record(Event::Get { key, got });
            }
            Call::Put(key) => {
                act(format!("put({key}, {id})"), || self.0.put(Colliding(key), id));
                recorder.record(Event::Put { key, value: id });
            }
            Call::Invalidate(key) => {
                let got =
                    call(format!("invalidate({key})"), || self.0.invalidate(&Colliding(key))).0;
                recorder.record(Event::Invalidate { key, got });
            }
            Call::Load { key, behaviour, is_slow } => {
                let load = |result| Load { id, key, result };
                match behaviour {
                    Behaviour::Succeeds => {
                        self.load::<usize>(load(Some(Ok(id))), is_slow, recorder);
                    }
                    Behaviour::Fails => self.load::<usize>(load(Some(Err(id))), is_slow, recorder),
                    Behaviour::FailsWithAnotherType => {
                        self.load::<u16>(load(Some(Err(id))), is_slow, recorder);
                    }
                    Behaviour::Panics => self.load::<usize>(load(None), is_slow, recorder),
                }
            }
        }
    }
}

/// However threads interleave, `get`, `put` and `invalidate` are atomic and never wait for a load. A
/// loader runs only if its key has no value and no load that is still valid. A caller waits only for a
/// load of its own key that was valid at some time since it came.
#[test]
fn every_call_follows_the_state_of_its_key() {
    use Behaviour::*;
    let key = || prop_oneof![2 => Just(0), 1 => Just(1_usize)];
    let behaviour = prop_oneof![4 => Just(Succeeds), 2 => Just(Fails), 1 => Just(FailsWithAnotherType), 2 => Just(Panics)];
    let call = prop_oneof![
        1 => key().prop_map(Call::Get),
        1 => key().prop_map(Call::Put),
        3 => key().prop_map(Call::Invalidate),
        7 => (key(), behaviour, any::<bool>()).prop_map(|(key, behaviour, is_slow)| Call::Load { key, behaviour, is_slow }),
    ];
    let read = |key| [Call::Get(key), Call::Load { key, behaviour: Succeeds, is_slow: false }];
    spec_kit::linearizable::<Shared>(Programs {
        count: 250,
        setup: Just(()).boxed(),
        call: call.boxed(),
        max_threads: 5,
        last_calls: (0..KEYS).flat_map(read).collect(),
    });
}
