//! Steps that are undone if a later one fails.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

use std::marker::PhantomData;

use crate::{SagaError, Stopped};

/// Runs `body`, which takes its steps through [`Steps::step`]. If one fails, or anything panics,
/// the steps that completed are undone, and the error says how that went.
///
/// A body gets a `Stopped` only from a failed step, and `Cause::Cancelled` does not occur here.
pub fn saga<'a, T, E>(
    body: impl FnOnce(&mut Steps<'a, E>) -> Result<T, Stopped>,
) -> Result<T, SagaError<E>> {
    todo!()
}

/// The steps of a saga that is running. `'a` is how long the undo closures may borrow.
pub struct Steps<'a, E> {
    replace_with_your_fields: PhantomData<(&'a (), E)>,
}

impl<'a, E> Steps<'a, E> {
    /// Runs `action` and returns its value. If the saga fails later, `undo` is given that value too.
    ///
    /// If this step or an earlier one has failed, it returns `Err(Stopped(()))`.
    pub fn step<T: Clone + 'a>(
        &mut self,
        name: &'static str,
        action: impl FnOnce() -> Result<T, E>,
        undo: impl FnOnce(T) -> Result<(), E> + 'a,
    ) -> Result<T, Stopped> {
        todo!()
    }
}
