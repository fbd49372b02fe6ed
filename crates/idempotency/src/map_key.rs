//! The key of the in-memory store's map: an owned copy of a request's scope and id.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::Key;

/// A scope and an id, concatenated. The scope's length is kept, so `("ab", "c")` and `("a", "bc")`
/// are different keys.
#[derive(PartialEq, Eq)]
pub(crate) struct OwnedKey {
    /// 48 bytes hold a UUID and a short scope inline, so a usual lookup follows no pointer.
    text: SmallVec<[u8; 48]>,
    scope_len: usize,
}

impl OwnedKey {
    #[inline]
    pub(crate) fn of(key: Key<'_>) -> Self {
        let mut text = SmallVec::new();
        text.reserve_exact(key.scope.len() + key.id.len());
        text.extend_from_slice(key.scope.as_bytes());
        text.extend_from_slice(key.id.as_bytes());
        Self { text, scope_len: key.scope.len() }
    }

    #[inline]
    pub(crate) fn is(&self, key: Key<'_>) -> bool {
        self.borrowed() == BorrowedKey::of(key)
    }

    #[inline]
    fn borrowed(&self) -> BorrowedKey<'_> {
        let (scope, id) = self.text.split_at(self.scope_len);
        BorrowedKey { scope, id }
    }
}

impl Hash for OwnedKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.borrowed().hash(hasher);
    }
}

/// A scope and an id for a lookup. It has the same hash as their [`OwnedKey`], and copies nothing.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct BorrowedKey<'a> {
    scope: &'a [u8],
    id: &'a [u8],
}

impl<'a> BorrowedKey<'a> {
    #[inline]
    pub(crate) fn of(key: Key<'a>) -> Self {
        Self { scope: key.scope.as_bytes(), id: key.id.as_bytes() }
    }
}
