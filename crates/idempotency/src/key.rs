//! Idempotency keys, which identify a request so that its retries can be recognised.

/// The maximum length in bytes of a key's scope, and of its id.
pub const MAX_KEY_LEN: usize = 1_024;

/// A hash of a request's payload (XXH3-128), which detects a key that is reused for a different
/// request.
///
/// The hash is not cryptographic. A caller who forged a collision would only get the replay of a
/// result from their own scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub [u8; 16]);

impl Fingerprint {
    /// The fingerprint of these bytes.
    #[inline]
    pub fn of(payload: impl AsRef<[u8]>) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(payload.as_ref()).to_be_bytes())
    }
}

/// A request's idempotency key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key<'a> {
    /// The authenticated identity of the caller. Keys in different scopes never share a record.
    pub scope: &'a str,
    /// The identifier that the caller chose for the request, and sends again with each retry.
    pub id: &'a str,
    /// The hash of the request's payload. The same id with another payload is an error, not a
    /// retry.
    pub fingerprint: Fingerprint,
}

impl<'a> Key<'a> {
    /// A key with an empty payload.
    #[inline]
    pub fn new(scope: &'a str, id: &'a str) -> Self {
        Self { scope, id, fingerprint: Fingerprint::of([]) }
    }

    /// Returns this key with the fingerprint of `payload`.
    #[inline]
    #[must_use]
    pub fn with_payload(self, payload: impl AsRef<[u8]>) -> Self {
        Self { fingerprint: Fingerprint::of(payload), ..self }
    }

    /// Whether the id is not empty, and both it and the scope are within [`MAX_KEY_LEN`]. An empty
    /// id usually means a missing header, and would make all such requests duplicates of each
    /// other.
    #[inline]
    pub fn is_valid(&self) -> bool {
        (1..=MAX_KEY_LEN).contains(&self.id.len()) && self.scope.len() <= MAX_KEY_LEN
    }
}
