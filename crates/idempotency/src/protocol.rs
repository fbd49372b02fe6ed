//! The [`Store`] trait: the atomic steps (claim, renew, complete, release) that any store provides.

use std::time::Duration;

use crate::Key;

/// A fencing token, which identifies one claim on a key. No two claims have the same token.
///
/// The store accepts a write only with the current owner's token, so an owner whose lease has
/// expired cannot overwrite its successor's record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "fencing token")]
pub struct Token(pub u128);

/// The result of trying to claim a key. `W` is the store's means of waiting for the owner, if any.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Claim<V, W = ()> {
    /// The key was free, and the caller now owns it under this token.
    Won(Token),
    /// Another caller owns the key, and has not finished.
    InFlight(W),
    /// The operation has already run, with this result.
    Recorded(V),
    /// The key is claimed or recorded for a request with a different fingerprint.
    Mismatch,
    /// The key is new, and its scope has no room.
    ScopeFull,
    /// The key is new, and the store has no room.
    Full,
}

/// Whether a token still owned its key when the store was called.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use = "an owner that lost its claim has changed nothing"]
pub enum Ownership {
    /// It did, and the call took effect.
    Held,
    /// The token's lease had expired, or its claim had already ended. Nothing was changed.
    Lost,
}

/// A store of claims and results. Each method must be one atomic step.
///
/// A claim is a lease: it expires unless it is renewed, so an owner that dies does not block its key
/// for ever. But an owner whose lease has expired may only be slow, so every later step must present
/// the claim's fencing [`Token`].
pub trait Store {
    /// The type of a recorded result.
    type Value;
    /// The error when the store cannot be reached.
    type Error;

    /// Claims the key for the duration `lease` if it is free, and otherwise reports its state.
    fn claim(
        &self,
        key: Key<'_>,
        lease: Duration,
    ) -> impl Future<Output = Result<Claim<Self::Value>, Self::Error>> + Send;

    /// Renews the claim, so that it expires `lease` from now.
    fn renew(
        &self,
        key: Key<'_>,
        token: Token,
        lease: Duration,
    ) -> impl Future<Output = Result<Ownership, Self::Error>> + Send;

    /// Ends the claim and records its result, which is replayed until the store's TTL for results ends.
    fn complete(
        &self,
        key: Key<'_>,
        token: Token,
        value: Self::Value,
    ) -> impl Future<Output = Result<Ownership, Self::Error>> + Send;

    /// Ends the claim with no result, which frees the key.
    fn release(
        &self,
        key: Key<'_>,
        token: Token,
    ) -> impl Future<Output = Result<Ownership, Self::Error>> + Send;
}
