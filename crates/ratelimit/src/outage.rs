//! The terms for a limit whose counts are in a store that can fail, such as Redis.

use crate::Decision;

/// What a limit does while its store cannot be asked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnStoreError {
    /// Enforce this process's share of the limit, with counts of its own.
    #[default]
    Local,
    /// Let every request go.
    Allow,
    /// Let none go.
    Deny,
}

/// What one limit said about a request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use = "a refused request must not go ahead"]
pub enum Outcome {
    /// By the counts that it normally uses.
    Decided(Decision),
    /// The store failed, and this is by [`OnStoreError::Local`].
    DecidedLocally(Decision),
    /// The store failed, and the limit is set to [`OnStoreError::Allow`].
    Waived,
    /// The store failed, and the limit is set to [`OnStoreError::Deny`].
    Denied,
    /// Another limit stopped the request, and this one kept nothing for it.
    Skipped,
}

impl Outcome {
    /// Whether this limit has nothing against the request.
    #[inline]
    pub fn allowed(&self) -> bool {
        self.decision().map_or(!matches!(self, Self::Denied), |decision| decision.allowed)
    }

    /// Its figures, if anything was counted.
    #[inline]
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Decided(decision) | Self::DecidedLocally(decision) => Some(decision),
            Self::Waived | Self::Denied | Self::Skipped => None,
        }
    }
}
