//! Records the events of one run of a program.

#![cfg_attr(
    not(groundwork_shuttle),
    allow(dead_code, reason = "only shuttle's build runs programs")
)]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use checked_sync::mpsc;

use super::history::Timed;
use crate::trace::Trace;

/// What has happened in a run so far.
///
/// Its lock is std's, so that recording gives shuttle no chance to switch threads. It is never held
/// while other code runs.
pub(super) struct Log<E>(Mutex<LogState<E>>);

pub(super) struct LogState<E> {
    /// Moves on at each start and each event.
    pub(super) moment: u64,
    pub(super) events: Vec<Timed<E>>,
    /// The calls that have started and not returned, by id, except those that are paused.
    pub(super) running: BTreeMap<usize, Running<E>>,
    /// Sending on one of these lets a paused closure go on.
    pub(super) paused: Vec<mpsc::Sender<()>>,
    /// Whether the program's threads are running. At other times nothing is paused.
    pub(super) concurrent: bool,
    calls_started: usize,
}

pub(super) struct Running<E> {
    pub(super) thread: usize,
    pub(super) start: u64,
    /// The event that stands for this call if it is found waiting. `None` if it must never wait.
    pub(super) event_if_blocked: Option<E>,
}

impl<E> Log<E> {
    pub(super) fn new() -> Self {
        Self(Mutex::new(LogState {
            moment: 0,
            events: Vec::new(),
            running: BTreeMap::new(),
            paused: Vec::new(),
            concurrent: false,
            calls_started: 0,
        }))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, LogState<E>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Records the events of one call.
#[expect(missing_debug_implementations, reason = "it lives only for one call")]
pub struct Recorder<E> {
    log: Arc<Log<E>>,
    id: usize,
}

impl<E> Recorder<E> {
    pub(super) fn start(log: &Arc<Log<E>>, thread: usize) -> Self {
        let mut state = log.state();
        state.moment += 1;
        state.calls_started += 1;
        let id = state.calls_started;
        let running = Running { thread, start: state.moment, event_if_blocked: None };
        state.running.insert(id, running);
        Self { log: Arc::clone(log), id }
    }

    pub(super) fn finish(self) {
        self.log.state().running.remove(&self.id);
    }

    /// A number that no other call in this run has. As a value, it shows where an answer came from.
    pub fn id(&self) -> usize {
        self.id
    }

    /// Records an event that took effect at some moment since this call's last event, or since its
    /// start. A failure names the event by the latest line of the trace.
    pub fn record(&mut self, event: E) {
        let line = Trace::current().last_line();
        let state = &mut *self.log.state();
        let running = state.running.get_mut(&self.id).expect("the call is running");
        let timed = Timed { event, line, start: running.start, end: state.moment + 1 };
        state.moment += 2;
        running.start = state.moment;
        running.event_if_blocked = None;
        state.events.push(timed);
    }

    /// Records an event that takes effect at this very moment.
    pub fn record_now(&mut self, event: E) {
        self.mark();
        self.record(event);
    }

    /// Says that this call's next event cannot have taken effect before this moment.
    pub fn mark(&mut self) {
        let mut state = self.log.state();
        state.moment += 1;
        let now = state.moment;
        state.running.entry(self.id).and_modify(|running| running.start = now);
    }

    /// Allows this call to wait before its next event. Whenever it is found waiting, the model must
    /// accept `event` as the reason.
    pub fn may_wait(&mut self, event: E) {
        let mut state = self.log.state();
        state.running.entry(self.id).and_modify(|running| running.event_if_blocked = Some(event));
    }

    /// Makes a closure slow: this returns only once every other thread has finished, is waiting or
    /// is paused as well. At that point each waiting call must have a reason to wait.
    ///
    /// A closure must call this before it panics. shuttle runs all threads on one real thread, so a
    /// panic would otherwise poison the locks that the other threads hold.
    pub fn pause(&mut self) {
        if !self.log.state().concurrent {
            return;
        }
        let (release, released) = mpsc::channel();
        let running = self.log.state().running.remove(&self.id);
        self.log.state().paused.push(release);
        _ = released.recv();
        self.log.state().running.extend(running.map(|running| (self.id, running)));
    }
}
