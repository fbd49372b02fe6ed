//! What an operation returns, and what its caller is told.

/// How an operation failed. `?` on a plain error makes it [`Retryable`](Self::Retryable).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure<E> {
    /// It had no effect, as when a service is down. The key is freed for a retry.
    Retryable(E),
    /// A retry would be wrong or pointless, as when a card is declined. The error is replayed.
    Final(E),
}

impl<E> From<E> for Failure<E> {
    fn from(error: E) -> Self {
        Self::Retryable(error)
    }
}

/// Whose operation a result came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// This call's.
    First,
    /// An earlier call's, or one that this call waited for.
    Replay,
}

/// An operation's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Done<T> {
    /// What it returned.
    pub value: T,
    /// Whether it ran in this call.
    pub origin: Origin,
}

/// Why there is no value. Only with the first two has an operation run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error<E> {
    /// This call's operation failed, and the key is free for a retry.
    #[error("{0}")]
    Retryable(E),
    /// The operation failed for good.
    #[error("{0}")]
    Final(E, Origin),
    /// The key was used before, or is in use, with another payload.
    #[error("this idempotency key was already used with another payload")]
    Mismatch,
    /// The first request is still running, and duplicates are set to be refused.
    #[error("a request with this idempotency key is still running")]
    InFlight,
    /// An operation asked for its own key, and would have waited for itself.
    #[error("an operation asked for its own idempotency key")]
    OwnKey,
    /// The id is empty, or it or the scope is too long.
    #[error("an idempotency key must be 1 to 1,024 bytes, and its scope at most 1,024")]
    InvalidKey,
    /// This scope has as many unexpired records as one may.
    #[error("this caller has too many unexpired idempotency keys")]
    ScopeFull,
    /// The store has as many records as it may.
    #[error("the idempotency store is full of unexpired records")]
    Full,
}
