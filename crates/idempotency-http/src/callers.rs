//! How one caller is told from another.

use std::fmt;
use std::sync::Arc;

use http::HeaderName;
use http::header::InvalidHeaderName;
use http::request::Parts;
use sha2::{Digest, Sha256};

type Identify = dyn Fn(&Parts) -> Option<Vec<u8>> + Send + Sync;

/// How callers are told apart. Two never share a record, so neither can read the other's response.
///
/// A replay does not reach the handler or any layer inside this one. So authenticate outside it, or a
/// credential that has been revoked can still fetch its old responses.
#[derive(Clone)]
pub struct Callers(Arc<Identify>, Source);

/// Part of the digest, so that nobody can send an account's name as an API key and get its scope.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Source {
    Application = b'a',
    Header = b'h',
}

impl Callers {
    /// By whatever `identify` finds, such as the account that your authentication put in the
    /// request's extensions. It must be something that a caller cannot choose.
    pub fn by<T: Into<Vec<u8>>>(
        identify: impl Fn(&Parts) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |request| identify(request).map(T::into)), Source::Application)
    }

    /// By a header that holds a secret, such as an API key. Only its digest is kept.
    ///
    /// A token that is refreshed between two tries makes another caller, and so a second execution.
    /// For those, use [`by`](Self::by).
    ///
    /// # Errors
    /// If `name` is not a header's.
    pub fn by_header(name: &str) -> Result<Self, InvalidHeaderName> {
        let name: HeaderName = name.parse()?;
        // All of its values, since the application may go by any. None can hold a line feed.
        let identify = move |request: &Parts| {
            let values = request.headers.get_all(&name).into_iter().map(|value| value.as_bytes());
            Some(values.collect::<Vec<_>>().join(&b'\n'))
        };
        Ok(Self(Arc::new(identify), Source::Header))
    }

    /// There is only one, as for an internal service. Whoever knows a key can read its response.
    pub fn all_one() -> Self {
        Self::by(|_| Some("all"))
    }

    pub(crate) fn scope(&self, request: &Parts) -> Option<String> {
        let caller = self.0(request).filter(|caller| !caller.is_empty())?;
        Some(hex::encode(
            &Sha256::new_with_prefix([self.1 as u8]).chain_update(caller).finalize()[..16],
        ))
    }
}

impl fmt::Debug for Callers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Callers").finish_non_exhaustive()
    }
}
