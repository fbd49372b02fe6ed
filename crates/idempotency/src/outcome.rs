//! The errors of a saga: why it failed, and whether its completed steps were compensated (undone).

use std::any::Any;
use std::fmt;

/// What a step returns once the saga has failed. Return it from the body with `?`. It carries no
/// detail, because the saga itself keeps the failure and reports it in its [`SagaError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stopped(pub(crate) ());

/// How a step's action, or its compensation, failed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause<E> {
    /// It returned this error.
    Failed(E),
    /// It panicked, with this message.
    Panicked(String),
    /// Its future was dropped before it finished, so it may or may not have taken effect.
    Cancelled,
}

impl<E> Cause<E> {
    /// Makes a [`Cause::Panicked`] from the payload that `catch_unwind` returned.
    pub fn of_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
        Self::Panicked(text.unwrap_or_default().into())
    }
}

/// A failure, with the name of the step in which it happened.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault<E> {
    /// The step's name, or [`Fault::BETWEEN_STEPS`].
    pub step: &'static str,
    /// How the step failed.
    pub cause: Cause<E>,
}

impl<E> Fault<E> {
    /// The step name that is used when the saga's body fails outside any step.
    pub const BETWEEN_STEPS: &'static str = "between steps";
}

/// Why a saga failed, and whether its completed steps were compensated.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SagaError<E> {
    /// The saga failed for this reason, and every completed step was compensated.
    Undone(Fault<E>),
    /// The saga failed, and some of its effects may remain. A person has to check and repair them.
    NeedsPerson {
        /// Why the saga failed.
        reason: Fault<E>,
        /// The steps that were not compensated, newest first, each with the reason.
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

/// The message already includes the failed step's error, so `source` continues with that error's
/// cause.
impl<E: std::error::Error> std::error::Error for SagaError<E> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let (Self::Undone(reason) | Self::NeedsPerson { reason, .. }) = self;
        match &reason.cause {
            Cause::Failed(error) => error.source(),
            Cause::Panicked(_) | Cause::Cancelled => None,
        }
    }
}
