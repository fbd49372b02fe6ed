//! Claim, complete, release: what any store of records must do, each step atomically.

use std::time::Duration;

use crate::Key;

/// Names one claim on a key. No two claims have the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Token(pub u128);

/// The answer to a claim. `W` is what a store offers for waiting, if anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Claim<V, W = ()> {
    /// The key was free, and is now this token's.
    Won(Token),
    /// Another's claim stands.
    InFlight(W),
    /// The key has this result.
    Recorded(V),
    /// The key is claimed or recorded with another fingerprint.
    Mismatch,
    /// The key is new, and its scope has no room.
    ScopeFull,
    /// The key is new, and the store has no room.
    Full,
}

/// Whether a token still owned its key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use = "an owner that lost its claim has changed nothing"]
pub enum Ownership {
    /// It did, and the call took effect.
    Held,
    /// Its lease had ended, or it had already finished. Nothing was changed.
    Lost,
}

/// A store of claims and results.
///
/// A claim lasts for its lease, so that an owner that dies does not block its key for ever. An owner
/// may be only slow, though, and so everything that it does later needs its token.
pub trait Store {
    /// A recorded result.
    type Value;
    /// The store could not be reached.
    type Error;

    /// Claims the key for `lease`, if it is free.
    fn claim(
        &self,
        key: Key<'_>,
        lease: Duration,
    ) -> impl Future<Output = Result<Claim<Self::Value>, Self::Error>> + Send;

    /// Makes the lease end `lease` from now.
    fn renew(
        &self,
        key: Key<'_>,
        token: Token,
        lease: Duration,
    ) -> impl Future<Output = Result<Ownership, Self::Error>> + Send;

    /// Ends the claim with a result, which is kept for the store's lifetime.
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
