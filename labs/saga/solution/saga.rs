//! A saga (Garcia-Molina and Salem, 1987): if a step fails, the completed steps are compensated.
//!
//! No transaction can span several services. So each step that completes pushes its compensation
//! onto a stack: an action that undoes its effect, such as a refund for a charge. Later steps build
//! on earlier ones, so after a failure the compensations run newest first.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Cause, Fault, SagaError, Stopped};

/// The action that undoes a completed step. The step's value is inside the closure, so steps with
/// different types of value can share one stack.
type Compensation<'a, E> = Box<dyn FnOnce() -> Result<(), E> + 'a>;

/// Runs `body` as a saga. The body runs each step through [`Steps::step`]. If a step fails or
/// anything panics, the completed steps are compensated, and the error says whether that succeeded.
pub fn saga<'a, T, E>(
    body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
) -> Result<T, SagaError<E>> {
    let mut steps = Steps { completed: Vec::new(), fault: None };
    let body_result = catch_unwind(AssertUnwindSafe(|| body(&mut steps)));
    let reason = match (steps.fault, body_result) {
        // A failed step fails the saga, even if the body ignored it and returned `Ok`.
        (Some(fault), _) => fault,
        (None, Ok(result)) => return Ok(result.expect("only a failed step returns `Stopped`")),
        (None, Err(panic)) => {
            Fault { step: Fault::<E>::BETWEEN_STEPS, cause: Cause::of_panic(panic) }
        }
    };

    // A compensation that fails must not stop the others, so its fault is only collected.
    let mut not_undone = Vec::new();
    for (name, undo) in steps.completed.into_iter().rev() {
        if let Err(fault) = run_catching(name, undo) {
            not_undone.push(fault);
        }
    }
    if not_undone.is_empty() {
        Err(SagaError::Undone(reason))
    } else {
        Err(SagaError::NeedsPerson { reason, not_undone })
    }
}

/// The handle through which the body of a running saga takes its steps.
pub struct Steps<'a, E> {
    /// The name and the compensation of each completed step, oldest first.
    completed: Vec<(&'static str, Compensation<'a, E>)>,
    /// The failure of a step, once there has been one.
    fault: Option<Fault<E>>,
}

impl<'a, E> Steps<'a, E> {
    /// Runs `action` and returns its value. `undo` is the step's compensation: if the saga fails
    /// later, it is called with a clone of that value.
    pub fn step<T: Clone + 'a>(
        &mut self,
        name: &'static str,
        action: impl FnOnce() -> Result<T, E>,
        undo: impl FnOnce(T) -> Result<(), E> + 'a,
    ) -> Result<T, Stopped> {
        if self.fault.is_some() {
            return Err(Stopped(()));
        }
        match run_catching(name, action) {
            Ok(value) => {
                let kept = value.clone();
                self.completed.push((name, Box::new(move || undo(kept))));
                Ok(value)
            }
            Err(fault) => {
                self.fault = Some(fault);
                Err(Stopped(()))
            }
        }
    }
}

/// Runs an action or a compensation, and turns its error or its panic into a [`Fault`] of `step`.
fn run_catching<T, E>(
    step: &'static str,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, Fault<E>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(Fault { step, cause: Cause::Failed(error) }),
        Err(panic) => Err(Fault { step, cause: Cause::of_panic(panic) }),
    }
}
