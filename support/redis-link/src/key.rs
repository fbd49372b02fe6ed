//! Keys for text that a stranger chose.

use sha2::{Digest, Sha256};

/// The part of a key that decides its slot: the first 128 bits of a SHA-256, in hexadecimal.
///
/// So no text can void the tag or pose as another's, a key's length is bounded, and an API key that
/// identifies a client is not stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tag([u8; 32]);

impl Tag {
    /// The tag of these bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut digits = [0; 32];
        hex::encode_to_slice(&Sha256::digest(bytes)[..16], &mut digits).expect("two digits a byte");
        Self(digits)
    }

    pub(crate) fn digits(&self) -> &[u8] {
        &self.0
    }
}
