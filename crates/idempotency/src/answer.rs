//! The results of running an operation under an idempotency key: what the operation returns, and
//! what the caller of `run` receives.

use std::fmt;

/// How an operation failed, which decides whether a retry runs it again. Using `?` on a plain error
/// inside the operation gives [`Retryable`](Self::Retryable).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure<E> {
    /// The operation had no effect, as when a service is down. The key is released, so a retry
    /// runs.
    Retryable(E),
    /// A retry would be wrong or pointless, as when a card is declined. The error is stored, and
    /// returned to every retry.
    Final(E),
}

impl<E> From<E> for Failure<E> {
    fn from(error: E) -> Self {
        Self::Retryable(error)
    }
}

/// Whether a result comes from running the operation in this call, or is a replay of another call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The operation ran in this call.
    First,
    /// The operation ran in an earlier call, or in a concurrent call that this one waited for.
    Replay,
}

/// The result of an operation that succeeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Done<T> {
    /// The value that the operation returned.
    pub value: T,
    /// Whether the operation ran in this call, or the value is a replay.
    pub origin: Origin,
}

/// Why a call returned no value. `E` is the error type of the operation. With any variant other
/// than `Retryable` and `Final`, the operation did not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error<E> {
    /// This call's operation failed, and the key was released so that a retry can run.
    Retryable(E),
    /// The operation failed with [`Failure::Final`], in this call or in the one that is replayed.
    Final(E, Origin),
    /// The key was used before, or is in use, with another payload.
    Mismatch,
    /// The first request is still running, and the store is configured to refuse duplicates, not to
    /// make them wait.
    InFlight,
    /// An operation called the store with its own key, and would have waited for itself for ever.
    OwnKey,
    /// The key's id is empty, or its id or scope is too long.
    InvalidKey,
    /// The key is new, and its scope already has the maximum number of unexpired records.
    ScopeFull,
    /// The key is new, and the store already has the maximum number of records.
    Full,
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Retryable(error) | Self::Final(error, _) => return write!(out, "{error}"),
            Self::Mismatch => "this idempotency key was already used with another payload",
            Self::InFlight => "a request with this idempotency key is still running",
            Self::OwnKey => "an operation asked for its own idempotency key",
            Self::InvalidKey => {
                "an idempotency key must be 1 to 1,024 bytes, and its scope at most 1,024"
            }
            Self::ScopeFull => "this caller has too many unexpired idempotency keys",
            Self::Full => "the idempotency store is full of unexpired records",
        })
    }
}

/// The message is that of the operation's error, so `source` continues with that error's cause.
impl<E: std::error::Error> std::error::Error for Error<E> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Retryable(error) | Self::Final(error, _) => error.source(),
            _ => None,
        }
    }
}
