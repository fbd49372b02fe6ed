//! How a saga ended, if not with everything done.

use std::any::Any;
use std::fmt;

/// The saga has failed, and runs no more steps. Pass this on with `?`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stopped(pub(crate) ());

/// What went wrong with a step, or with its undo.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause<E> {
    /// It returned this error.
    Failed(E),
    /// It panicked, with this message.
    Panicked(String),
    /// Its future was dropped. Whether it took effect is not known.
    Cancelled,
}

impl<E> Cause<E> {
    /// From what `catch_unwind` caught.
    pub fn of_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
        Self::Panicked(text.unwrap_or_default().into())
    }
}

/// A step, and what went wrong with it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault<E> {
    /// The step's name, or [`Fault::BETWEEN_STEPS`].
    pub step: &'static str,
    /// What went wrong.
    pub cause: Cause<E>,
}

impl<E> Fault<E> {
    /// The name of the saga's own code, outside any step.
    pub const BETWEEN_STEPS: &'static str = "between steps";
}

/// A saga that did not get to its end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SagaError<E> {
    /// It failed for this reason, and every completed step was undone.
    Undone(Fault<E>),
    /// It failed, and some effects may still stand.
    NeedsPerson {
        /// Why it failed.
        reason: Fault<E>,
        /// The steps to look at, newest first, each with why it was not undone.
        not_undone: Vec<Fault<E>>,
    },
}

impl<E: fmt::Display> fmt::Display for Fault<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Failed(error) => write!(out, "{}: {error}", self.step),
            Cause::Panicked(message) => write!(out, "{}: panicked: {message}", self.step),
            Cause::Cancelled => write!(out, "{}: cancelled", self.step),
        }
    }
}

impl<E: fmt::Display> fmt::Display for SagaError<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undone(reason) => write!(out, "{reason}; all was undone"),
            Self::NeedsPerson { reason, not_undone } => {
                write!(out, "{reason}; a person must look at")?;
                not_undone.iter().try_for_each(|fault| write!(out, " [{fault}]"))
            }
        }
    }
}

impl<E: fmt::Display + fmt::Debug> std::error::Error for SagaError<E> {}
