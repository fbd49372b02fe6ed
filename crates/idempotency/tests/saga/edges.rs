//! The cases that an interviewer asks about once the basics work.

use std::cell::Cell;

use idempotency::{Cause, Fault, SagaError, saga};
use spec_kit::{call, catch_injected_panic, expect, inject_panic, note, require};

use crate::plan::Behaviour::{self, Fails, Panics, Succeeds};
use crate::plan::{expected, run};

fn check(plan: &[(Behaviour, Behaviour)]) {
    let ran = catch_injected_panic(|| run(plan));
    require(ran.is_some(), "an outcome", "the panic came out of the saga");
    let ((outcome, log), (expected_outcome, expected_log)) = (ran.unwrap(), expected(plan));
    expect("what ran", log, expected_log);
    outcome.is(expected_outcome);
}

/// An undo that fails does not stop the others.
#[test]
fn a_failed_undo_does_not_stop_the_others() {
    let (_, log) = run(&[(Succeeds, Succeeds), (Succeeds, Fails), (Fails, Succeeds)]);
    expect("what ran", log, ["a", "b", "c", "undo b(2)", "undo a(1)"]);
}

/// A failed undo is never swallowed. The outcome has both errors, and names the step for a person.
#[test]
fn a_failed_undo_needs_a_person() {
    check(&[(Succeeds, Succeeds), (Succeeds, Fails), (Fails, Succeeds)]);
}

/// A step that panics has failed. The steps before it are undone, and the panic is in the outcome.
#[test]
fn a_panicking_step_is_a_failure() {
    check(&[(Succeeds, Succeeds), (Panics, Succeeds)]);
}

/// An undo that panics is a failed undo.
#[test]
fn a_panicking_undo_is_a_failed_undo() {
    check(&[(Succeeds, Succeeds), (Succeeds, Panics), (Fails, Succeeds)]);
}

/// A panic in the saga's own code, between steps, also undoes what was done.
#[test]
fn a_panic_between_steps_undoes_them() {
    let undone = Cell::new(false);
    note("step a succeeds, and then the body panics");
    let outcome = catch_injected_panic(|| {
        saga::<(), ()>(|steps| {
            steps.step(
                "a",
                || Ok(()),
                |()| {
                    undone.set(true);
                    Ok(())
                },
            )?;
            inject_panic()
        })
    });
    let reason = Fault { step: Fault::<()>::BETWEEN_STEPS, cause: Cause::Panicked(String::new()) };
    expect("the outcome", outcome, Some(Err(SagaError::Undone(reason))));
    expect("a was undone", undone.get(), true);
}

/// A failure stands even if the body ignores it: no later action runs, and the saga is not done.
#[test]
fn an_ignored_failure_still_fails_the_saga() {
    note("step a fails; the body goes on to step b, and returns Ok");
    let outcome = call("saga", || {
        saga(|steps| {
            _ = steps.step("a", || Err::<(), _>("down"), |()| Ok(()));
            _ = steps.step("b", || Err::<(), _>("b must not run"), |()| Ok(()));
            Ok(())
        })
    });
    outcome.is(Err(SagaError::Undone(Fault { step: "a", cause: Cause::Failed("down") })));
}
