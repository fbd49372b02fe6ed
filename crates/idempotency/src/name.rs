//! A key's scope and id, as the store keeps them.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::Key;

/// A scope and an id, end to end. Where they meet is kept, so no text can fake the join.
#[derive(PartialEq, Eq)]
pub(crate) struct Name {
    /// A UUID and a short scope lie in the table itself, so finding them follows no pointer.
    text: SmallVec<[u8; 48]>,
    scope_len: usize,
}

impl Name {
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
        self.parts() == Parts::of(key)
    }

    #[inline]
    fn parts(&self) -> Parts<'_> {
        let (scope, id) = self.text.split_at(self.scope_len);
        Parts { scope, id }
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.parts().hash(hasher);
    }
}

/// Hashes as the [`Name`] of the same key does, without the copy.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Parts<'a> {
    scope: &'a [u8],
    id: &'a [u8],
}

impl<'a> Parts<'a> {
    #[inline]
    pub(crate) fn of(key: Key<'a>) -> Self {
        Self { scope: key.scope.as_bytes(), id: key.id.as_bytes() }
    }
}
