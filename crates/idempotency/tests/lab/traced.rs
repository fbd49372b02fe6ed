//! The store, wrapped so that each call is added to the trace that a failure shows.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use idempotency::{Clock, Done, Error, Failure, Idempotency, Key, ManualClock, Origin};
use spec_kit::{Answer, act, call, expect};

pub type OperationResult = Result<usize, Failure<&'static str>>;
pub type Response = Result<Done<usize>, Error<&'static str>>;

pub fn first(value: usize) -> Response {
    Ok(Done { value, origin: Origin::First })
}

pub fn replay(value: usize) -> Response {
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

    /// Runs an operation that returns `result`, under `id` in the scope "s".
    pub fn run(&self, id: &str, result: OperationResult) -> Answer<Response> {
        self.run_as("s", id, "", result)
    }

    pub fn run_as(
        &self,
        scope: &str,
        id: &str,
        payload: &str,
        result: OperationResult,
    ) -> Answer<Response> {
        let key = Key::new(scope, id).with_payload(payload);
        let payload = if payload.is_empty() { String::new() } else { format!(" with {payload:?}") };
        self.run_with(format!("run({scope:?} {id:?}{payload}, || {result:?})"), key, |_| result)
    }

    /// `operation` is given the number of such calls that ran before it.
    pub fn run_with(
        &self,
        text: String,
        key: Key<'_>,
        operation: impl FnOnce(usize) -> OperationResult,
    ) -> Answer<Response> {
        call(text, || self.inner.run(key, || operation(self.runs.fetch_add(1, SeqCst))))
    }

    /// Runs the key with this number in the scope "other", without adding to the trace or to the count
    /// of operations. Returns whether that was the first run.
    pub fn run_other(&self, number: usize) -> bool {
        self.inner.run(Key::new("other", &number.to_string()), || Ok(number)) == first(number)
    }

    /// The same, after a pause that keeps the number of unexpired records at `size`.
    pub fn run_other_at_steady_size(&self, size: usize, number: usize) {
        self.clock.advance(Duration::from_hours(24) / size as u32);
        self.run_other(number);
    }

    pub fn has_run(&self, times: usize) {
        expect("operations that ran", self.runs.load(SeqCst), times);
    }
}
