//! The cause of an operation's or a step's error stays reachable through `source()`.

use std::error::Error;

use idempotency::{Failure, Idempotency, SagaError, Steps, Stopped, saga};

use crate::key;

#[derive(Debug, Clone, thiserror::Error)]
#[error("connection reset")]
struct Reset;

#[derive(Debug, Clone, thiserror::Error)]
#[error("the charge failed")]
struct ChargeFailed(#[source] Reset);

/// The message of `error`, followed by that of each of its causes.
fn chain(error: &dyn Error) -> Vec<String> {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect()
}

fn failing_step(steps: &mut Steps<'_, ChargeFailed>) -> Result<(), Stopped> {
    steps.step("charge", || Err(ChargeFailed(Reset)), |()| Ok(()))
}

#[test]
fn an_operations_error_keeps_its_cause() {
    let store = Idempotency::<(), ChargeFailed>::new();
    // The last call is a replay of the final failure before it.
    for failure in [Failure::Retryable, Failure::Final, Failure::Final] {
        let error = store.run(key("a"), || Err(failure(ChargeFailed(Reset)))).unwrap_err();
        assert_eq!(chain(&error), ["the charge failed", "connection reset"]);
    }
}

#[test]
fn a_steps_error_keeps_its_cause() {
    let expected = ["charge: the charge failed; all was undone", "connection reset"];
    assert_eq!(chain(&saga(failing_step).unwrap_err()), expected);

    let store = Idempotency::<(), SagaError<ChargeFailed>>::new();
    assert_eq!(chain(&store.run_saga(key("a"), failing_step).unwrap_err()), expected);
}

#[test]
fn a_steps_error_keeps_its_cause_when_a_compensation_fails_too() {
    let outcome = saga(|steps| {
        steps.step("reserve", || Ok(()), |()| Err(ChargeFailed(Reset)))?;
        failing_step(steps)
    });
    let error = outcome.unwrap_err();
    assert!(matches!(error, SagaError::NeedsPerson { .. }));
    assert_eq!(chain(&error)[1..], ["connection reset"]);
}
