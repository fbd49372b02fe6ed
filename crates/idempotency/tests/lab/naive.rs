//! The model: a map of every result, with the time at which it expires.

use std::collections::HashMap;
use std::time::Duration;

use idempotency::{Done, Error, Failure, Origin, Time};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::act;

use crate::traced::{OperationResult, Response, Store};

pub const TTL: Duration = Duration::from_hours(24);

/// How an operation fails, or `None` if it succeeds.
pub fn any_failure() -> impl Strategy<Value = Option<Failure<&'static str>>> {
    select(vec![None, None, Some(Failure::Retryable("down")), Some(Failure::Final("no"))])
}

/// What a caller gets for an operation's result.
pub fn response(result: OperationResult, origin: Origin) -> Response {
    match result {
        Ok(value) => Ok(Done { value, origin }),
        Err(Failure::Final(error)) => Err(Error::Final(error, origin)),
        Err(Failure::Retryable(error)) => Err(Error::Retryable(error)),
    }
}

struct Record {
    expiry: Time,
    payload: &'static str,
    result: OperationResult,
}

/// A store beside the model. Each call is made on both, and fails the spec if they differ.
pub struct Comparison {
    pub store: Store,
    records: HashMap<(String, String), Record>,
    /// The number of requests so far. It is each operation's value, so that no two are the same.
    requests: usize,
    operations: usize,
}

impl Comparison {
    pub fn new() -> Self {
        Self { store: Store::new(), records: HashMap::new(), requests: 0, operations: 0 }
    }

    pub fn wait(&self, span: Duration) {
        let hours = span.as_secs() / 3_600;
        match span - Duration::from_hours(hours) {
            _ if span.is_zero() => {}
            Duration::ZERO => self.store.wait_hours(hours),
            rest => act(format!("{hours} h and {rest:?} pass"), || self.store.clock.advance(span)),
        }
    }

    pub fn run(
        &mut self,
        scope: &str,
        id: &str,
        payload: &'static str,
        failure: Option<Failure<&'static str>>,
    ) {
        self.requests += 1;
        let result = failure.map_or(Ok(self.requests), Err);
        let key = (scope.to_string(), id.to_string());
        let now = self.store.clock.now();
        let expected = match self.records.get(&key).filter(|record| now < record.expiry) {
            Some(record) if record.payload != payload => Err(Error::Mismatch),
            Some(record) => response(record.result, Origin::Replay),
            None => {
                self.operations += 1;
                if !matches!(failure, Some(Failure::Retryable(_))) {
                    self.records.insert(key, Record { expiry: now + TTL, payload, result });
                }
                response(result, Origin::First)
            }
        };
        self.store.run_as(scope, id, payload, result).is(expected);
        self.store.has_run(self.operations);
    }
}
