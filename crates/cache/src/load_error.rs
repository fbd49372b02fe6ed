//! The error of `get_or_load`.

use std::sync::Arc;

/// Why `get_or_load` returned no value. Nothing was stored, so the next call loads again.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError<E> {
    /// This call's loader, or the one that it waited for, returned this error. It is in an `Arc`
    /// because all the waiters share it. The message and the `source()` are those of the loader's
    /// error.
    #[error(transparent)]
    Failed(Arc<E>),
    /// A loader asked the cache to load its own key, and would have waited for itself for ever.
    #[error("a loader asked the cache to load its own key")]
    OwnKey,
}

/// Written by hand, because a derived `Clone` would require `E: Clone`.
impl<E> Clone for LoadError<E> {
    fn clone(&self) -> Self {
        match self {
            Self::Failed(error) => Self::Failed(Arc::clone(error)),
            Self::OwnKey => Self::OwnKey,
        }
    }
}
