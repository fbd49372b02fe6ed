//! Steps that are undone, newest first, if a later one fails.
//!
//! **The idea.** No transaction spans several services. So each step that completes leaves behind
//! the way to undo it. Later steps build on earlier ones, which is why they are undone first.
//!
//! **The trade-off.** Nothing is locked, so others can see the state in between.
//!
//! **Where it fails.** An undo can fail too. That must neither stop the other undos nor pass in
//! silence: the outcome names the steps that a person must look at.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use crate::{Cause, Fault, SagaError, Stopped};

type Undo<'a, E> = Box<dyn FnOnce() -> Result<(), E> + 'a>;

/// Runs `body`, which takes its steps through [`Steps::step`]. If one fails, or anything panics,
/// exactly the steps that completed are undone, newest first.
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
/// [`SagaError`] says whether all was undone.
pub fn saga<'a, T, E>(
    body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
) -> Result<T, SagaError<E>> {
    let mut steps = Steps { completed: Vec::new(), fault: None };
    let ended = catch_unwind(AssertUnwindSafe(|| body(&mut steps)));
    let reason = match verdict(ended, steps.fault) {
        Ok(value) => return Ok(value),
        Err(reason) => reason,
    };
    let newest_first = steps.completed.into_iter().rev();
    let not_undone = newest_first.filter_map(|(step, undo)| attempt(step, undo).err());
    Err(report(reason, not_undone.collect()))
}

/// The steps of a saga that is running.
#[allow(missing_debug_implementations, reason = "it is made of closures")]
pub struct Steps<'a, E> {
    completed: Vec<(&'static str, Undo<'a, E>)>,
    fault: Option<Fault<E>>,
}

impl<'a, E> Steps<'a, E> {
    /// Runs `action` and returns its value. If the saga fails later, `undo` is given that value too.
    ///
    /// An action that fails or panics is not undone, so it must then have had no effect.
    ///
    /// # Errors
    /// If this step or an earlier one has failed. After that, no action is run.
    pub fn step<T: Clone + 'a>(
        &mut self,
        name: &'static str,
        action: impl FnOnce() -> Result<T, E>,
        undo: impl FnOnce(T) -> Result<(), E> + 'a,
    ) -> Result<T, Stopped> {
        if self.fault.is_some() {
            return Err(Stopped(()));
        }
        match attempt(name, action) {
            Ok(value) => {
                // The undo is in place before any more of the user's code, even `Clone`, can panic.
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

fn attempt<T, E>(step: &'static str, action: impl FnOnce() -> Result<T, E>) -> Result<T, Fault<E>> {
    blame(step, catch_unwind(AssertUnwindSafe(action)))
}

pub(crate) fn blame<T, E>(
    step: &'static str,
    ended: std::thread::Result<Result<T, E>>,
) -> Result<T, Fault<E>> {
    let result = ended.map_err(Cause::of_panic).and_then(|result| result.map_err(Cause::Failed));
    result.map_err(|cause| Fault { step, cause })
}

/// A step's fault stands even if the body ignored it.
pub(crate) fn verdict<T, E>(
    ended: std::thread::Result<Result<T, Stopped>>,
    fault: Option<Fault<E>>,
) -> Result<T, Fault<E>> {
    let cause = match (fault, ended) {
        (Some(fault), _) => return Err(fault),
        (None, Ok(Ok(value))) => return Ok(value),
        (None, Ok(Err(_another_sagas_stop))) => Cause::Cancelled,
        (None, Err(panic)) => Cause::of_panic(panic),
    };
    Err(Fault { step: Fault::<E>::BETWEEN_STEPS, cause })
}

pub(crate) fn report<E>(reason: Fault<E>, not_undone: Vec<Fault<E>>) -> SagaError<E> {
    match not_undone.is_empty() {
        true => SagaError::Undone(reason),
        false => SagaError::NeedsPerson { reason, not_undone },
    }
}
