//! What tells one request from another.

/// The most bytes in a scope, and in a key's id.
pub const MAX_KEY_LEN: usize = 1_024;

/// A digest of a request's payload: its XXH3-128.
///
/// It catches a key that is reused by mistake. A caller who forged a collision would only be
/// replayed an answer from their own scope.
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
    /// Who is asking, as you have authenticated them. Two scopes never share a record.
    pub scope: &'a str,
    /// The caller's own name for the request, which a retry repeats.
    pub id: &'a str,
    /// Of what is being asked. The same id with another payload is an error, not a retry.
    pub fingerprint: Fingerprint,
}

impl<'a> Key<'a> {
    /// A key with an empty payload.
    #[inline]
    pub fn new(scope: &'a str, id: &'a str) -> Self {
        Self { scope, id, fingerprint: Fingerprint::of([]) }
    }

    /// The same key, for this payload.
    #[inline]
    #[must_use]
    pub fn with_payload(self, payload: impl AsRef<[u8]>) -> Self {
        Self { fingerprint: Fingerprint::of(payload), ..self }
    }

    /// An empty id is most likely a missing header, and would make all such requests one.
    #[inline]
    pub fn is_valid(&self) -> bool {
        (1..=MAX_KEY_LEN).contains(&self.id.len()) && self.scope.len() <= MAX_KEY_LEN
    }
}
