//! The store, with each call written down so that a failure can show how it came about.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use idempotency::{Clock, Done, Error, Failure, Idempotency, Key, ManualClock, Origin};
use spec_kit::{Answer, act, call, expect};

pub type Ending = Result<usize, Failure<&'static str>>;
pub type Told = Result<Done<usize>, Error<&'static str>>;

pub fn first(value: usize) -> Told {
    Ok(Done { value, origin: Origin::First })
}

pub fn replay(value: usize) -> Told {
    Ok(Done { value, origin: Origin::Replay })
}

pub struct Store {
    pub inner: Idempotency<usize, &'static str>,
    pub clock: ManualClock,
    runs: AtomicUsize,
}

impl Store {
    pub fn new() -> Self {
        let clock = ManualClock::new();
        let inner = act("a new store", || Idempotency::with_clock(Clock::from(&clock)));
        Self { inner, clock, runs: AtomicUsize::new(0) }
    }

    pub fn wait_hours(&self, hours: u64) {
        act(format!("{hours} h pass"), || self.clock.advance(Duration::from_hours(hours)));
    }

    /// Runs an operation that ends so, under the id in the scope "s".
    pub fn run(&self, id: &str, ending: Ending) -> Answer<Told> {
        self.run_as("s", id, "", ending)
    }

    pub fn run_as(&self, scope: &str, id: &str, payload: &str, ending: Ending) -> Answer<Told> {
        let key = Key::new(scope, id).with_payload(payload);
        let payload = if payload.is_empty() { String::new() } else { format!(" with {payload:?}") };
        self.run_with(format!("run({scope:?} {id:?}{payload}, || {ending:?})"), key, |_| ending)
    }

    /// `operation` is told how many ran before it.
    pub fn run_with(
        &self,
        text: String,
        key: Key<'_>,
        operation: impl FnOnce(usize) -> Ending,
    ) -> Answer<Told> {
        call(text, || self.inner.run(key, || operation(self.runs.fetch_add(1, SeqCst))))
    }

    pub fn has_run(&self, times: usize) {
        expect("operations that ran", self.runs.load(SeqCst), times);
    }
}
