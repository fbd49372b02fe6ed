//! Sagas (Garcia-Molina and Salem, 1987): if a step fails, the completed steps are compensated,
//! newest first.
//!
//! **The idea.** No transaction can span several services. So each step that completes registers a
//! compensation: an action that undoes its effect, such as a refund for a charge. The code calls it
//! `undo`. Later steps build on earlier ones, which is why they are compensated first.
//!
//! **The trade-off.** A saga has no isolation. Nothing is locked, so others can see its
//! intermediate state.
//!
//! **Where it fails.** A compensation can fail too. That must not stop the other compensations, and
//! must not go unnoticed, so the error names the steps that a person has to repair.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::{Cause, Fault, SagaError, Stopped};

/// The action that undoes a completed step. It holds the step's value.
type Compensation<'a, E> = Box<dyn FnOnce() -> Result<(), E> + 'a>;

/// Runs `body` as a saga. The body runs each step through [`Steps::step`], with a compensation that
/// undoes it. If a step fails or anything panics, the completed steps are compensated, newest
/// first.
///
/// ```
/// # fn reserve() -> Result<u32, String> { Ok(1) }
/// # fn release(_: u32) -> Result<(), String> { Ok(()) }
/// # fn charge(_: u32) -> Result<u64, String> { Err("declined".into()) }
/// # fn refund(_: u64) -> Result<(), String> { Ok(()) }
/// let outcome = idempotency::saga(|steps| {
///     let hold = steps.step("reserve", reserve, release)?;
///     steps.step("charge", || charge(hold), refund)
/// });
/// assert_eq!(outcome.unwrap_err().to_string(), "charge: declined; all was undone");
/// ```
///
/// # Errors
/// If a step fails or anything panics. The [`SagaError`] says whether every compensation succeeded.
pub fn saga<'a, T, E>(
    body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
) -> Result<T, SagaError<E>> {
    let mut steps = Steps { completed: Vec::new(), fault: None };
    let caught = catch_unwind(AssertUnwindSafe(|| body(&mut steps)));
    let reason = match body_result(caught, steps.fault) {
        Ok(value) => return Ok(value),
        Err(reason) => reason,
    };
    let newest_first = steps.completed.into_iter().rev();
    let not_undone = newest_first.filter_map(|(step, undo)| run_step(step, undo).err());
    Err(saga_error(reason, not_undone.collect()))
}

/// The handle through which the body of a running saga takes its steps.
#[allow(missing_debug_implementations, reason = "it is made of closures")]
pub struct Steps<'a, E> {
    /// The name and the compensation of each completed step, oldest first.
    completed: Vec<(&'static str, Compensation<'a, E>)>,
    /// The failure of a step, once there has been one.
    fault: Option<Fault<E>>,
}

impl<'a, E> Steps<'a, E> {
    /// Runs `action` and returns its value. `undo` is the step's compensation: if the saga fails
    /// later, it is called with a clone of that value.
    ///
    /// An action that fails or panics is not compensated, so it must have had no effect.
    ///
    /// # Errors
    /// If this step or an earlier one has failed. Once a step has failed, no further action runs.
    pub fn step<T: Clone + 'a>(
        &mut self,
        name: &'static str,
        action: impl FnOnce() -> Result<T, E>,
        undo: impl FnOnce(T) -> Result<(), E> + 'a,
    ) -> Result<T, Stopped> {
        if self.fault.is_some() {
            return Err(Stopped(()));
        }
        match run_step(name, action) {
            Ok(value) => {
                // The compensation is registered before the value is cloned, so that the step is
                // compensated even if the user's `Clone` panics. The `Rc` makes that order
                // possible.
                let kept = Rc::new(value);
                let value = Rc::clone(&kept);
                self.completed.push((name, Box::new(move || undo(Rc::unwrap_or_clone(kept)))));
                Ok(T::clone(&value))
            }
            Err(fault) => {
                self.fault = Some(fault);
                Err(Stopped(()))
            }
        }
    }
}

/// Runs an action or a compensation, and turns its error or its panic into a [`Fault`] of `step`.
fn run_step<T, E>(
    step: &'static str,
    action: impl FnOnce() -> Result<T, E>,
) -> Result<T, Fault<E>> {
    step_result(step, catch_unwind(AssertUnwindSafe(action)))
}

/// Turns the error or the panic that `catch_unwind` returned into a [`Fault`] of `step`.
pub(crate) fn step_result<T, E>(
    step: &'static str,
    caught: std::thread::Result<Result<T, E>>,
) -> Result<T, Fault<E>> {
    let result = caught.map_err(Cause::of_panic).and_then(|result| result.map_err(Cause::Failed));
    result.map_err(|cause| Fault { step, cause })
}

/// Decides whether the saga succeeded, once its body has returned or panicked. The `fault` of a
/// step fails the saga even if the body ignored it and returned `Ok`.
pub(crate) fn body_result<T, E>(
    caught: std::thread::Result<Result<T, Stopped>>,
    fault: Option<Fault<E>>,
) -> Result<T, Fault<E>> {
    let cause = match (fault, caught) {
        (Some(fault), _) => return Err(fault),
        (None, Ok(Ok(value))) => return Ok(value),
        (None, Ok(Err(_stopped_from_another_saga))) => Cause::Cancelled,
        (None, Err(panic)) => Cause::of_panic(panic),
    };
    Err(Fault { step: Fault::<E>::BETWEEN_STEPS, cause })
}

/// The error of a saga that failed for `reason`, given the compensations that failed.
pub(crate) fn saga_error<E>(reason: Fault<E>, not_undone: Vec<Fault<E>>) -> SagaError<E> {
    if not_undone.is_empty() {
        SagaError::Undone(reason)
    } else {
        SagaError::NeedsPerson { reason, not_undone }
    }
}
