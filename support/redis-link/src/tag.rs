//! Hash tags, which make untrusted text safe to use in a Redis key.

use sha2::{Digest, Sha256};

/// A Redis Cluster hash tag: the part of a key, in braces, that decides its hash slot.
///
/// It is the first 128 bits of the SHA-256 of some text, in hexadecimal. Because the text is hashed,
/// braces in it cannot change the slot, one client cannot forge another's key, a key's length is
/// bounded, and an API key that identifies a client is never stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tag([u8; 32]);

impl Tag {
    /// The tag of these bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut digits = [0; 32];
        hex::encode_to_slice(&Sha256::digest(bytes)[..16], &mut digits)
            .expect("two digits per byte");
        Self(digits)
    }

    /// The 32 hexadecimal digits, in ASCII.
    pub(crate) fn digits(&self) -> &[u8] {
        &self.0
    }
}
