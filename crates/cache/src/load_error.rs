//! Why a load gave no value.

use std::sync::Arc;

/// Why `get_or_load` has no value. Nothing was stored, so the next call loads again.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError<E> {
    /// The loader failed: this call's, or the one that it waited for.
    #[error("{0}")]
    Failed(Arc<E>),
    /// A loader asked for its own key, and would have waited for itself.
    #[error("a loader asked the cache to load its own key")]
    OwnKey,
}

/// A derive would ask for `E: Clone`.
impl<E> Clone for LoadError<E> {
    fn clone(&self) -> Self {
        match self {
            Self::Failed(error) => Self::Failed(Arc::clone(error)),
            Self::OwnKey => Self::OwnKey,
        }
    }
}
