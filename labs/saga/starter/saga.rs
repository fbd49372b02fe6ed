//! A saga: a series of steps, each with a compensation that undoes it if a later step fails.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;

use crate::{SagaError, Stopped};

/// Runs `body` as a saga. The body runs each step through [`Steps::step`]. If a step fails or
/// anything panics, the completed steps are compensated, and the error says whether that succeeded.
/// Its reason is the first thing that went wrong, even if the body ignored that and went on.
///
/// In this lab a body gets a `Stopped` only from a failed step, and `Cause::Cancelled` never
/// occurs. Only the body, an action or a compensation can panic, and not a `Clone` or a `Drop`.
pub fn saga<'a, T, E>(
    body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
) -> Result<T, SagaError<E>> {
    todo!()
}

/// The handle through which the body of a running saga takes its steps. `'a` is how long the
/// compensations may borrow from the caller.
pub struct Steps<'a, E> {
    replace_with_your_fields: PhantomData<(&'a (), E)>,
}

impl<'a, E> Steps<'a, E> {
    /// Runs `action` and returns its value. `undo` is the step's compensation: if the saga fails
    /// later, it is called with a clone of that value. Several steps may have the same name.
    ///
    /// If this step or an earlier one has failed, it returns `Err(Stopped(()))`. After a failure, no
    /// further action runs.
    pub fn step<T: Clone + 'a>(
        &mut self,
        name: &'static str,
        action: impl FnOnce() -> Result<T, E>,
        undo: impl FnOnce(T) -> Result<(), E> + 'a,
    ) -> Result<T, Stopped> {
        todo!()
    }
}
