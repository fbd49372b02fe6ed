//! Types for a limit whose counts are kept in a store that can fail, such as Redis.

use crate::Decision;

/// What a limit does while its store is failing or unreachable.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnStoreError {
    /// Count in this process's memory, and enforce this process's share of the limit.
    #[default]
    Local,
    /// Fail open: allow every request.
    Allow,
    /// Fail closed: refuse every request.
    Deny,
}

/// The result of checking a request against one limit whose store can fail: the algorithm's
/// [`Decision`], or the reason why there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use = "a refused request must not go ahead"]
#[non_exhaustive]
pub enum Outcome {
    /// The limit decided from the counts in its usual store.
    Decided(Decision),
    /// The store failed, so the limit decided from counts in this process. See
    /// [`OnStoreError::Local`].
    DecidedLocally(Decision),
    /// The store failed, so the request is allowed without being counted. See
    /// [`OnStoreError::Allow`].
    FailedOpen,
    /// The store failed, so the request is refused. See [`OnStoreError::Deny`].
    FailedClosed,
    /// Another limit refused the request, so this limit was not charged for it.
    Skipped,
}

impl Outcome {
    /// Whether this limit allows the request. That is also true of a [`Skipped`](Self::Skipped)
    /// limit, so a request that has several limits may go ahead only if all of them allow it.
    #[inline]
    pub fn allowed(&self) -> bool {
        match self {
            Self::Decided(decision) | Self::DecidedLocally(decision) => decision.allowed,
            Self::FailedOpen | Self::Skipped => true,
            Self::FailedClosed => false,
        }
    }

    /// The algorithm's decision, or `None` if the limit failed open, failed closed or was skipped.
    #[inline]
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Decided(decision) | Self::DecidedLocally(decision) => Some(decision),
            Self::FailedOpen | Self::FailedClosed | Self::Skipped => None,
        }
    }
}
