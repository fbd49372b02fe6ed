//! Identifies a request's caller, whose idempotency keys are kept apart from everyone else's.

use std::fmt;
use std::sync::Arc;

use http::HeaderName;
use http::header::InvalidHeaderName;
use http::request::Parts;
use sha2::{Digest, Sha256};

type Identify = dyn Fn(&Parts) -> Option<Vec<u8>> + Send + Sync;

/// How the layer identifies a request's caller. Two callers never share a record, so neither can be
/// replayed the other's response.
///
/// A replay does not reach the handler, or any layer inside the idempotency layer. So authenticate
/// in an outer layer, or a revoked credential can still fetch its old responses.
#[derive(Clone)]
pub struct Callers {
    identify: Arc<Identify>,
    source: Source,
}

/// Where a caller's identity came from. It is hashed into the scope, so that a client cannot get an
/// account's scope by sending the account's name as its API key.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Source {
    Application = b'a',
    Header = b'h',
}

impl Callers {
    /// Identifies callers by what `identify` returns, such as the account that your authentication
    /// layer put in the request's extensions. It must be a value that a caller cannot choose.
    pub fn by<T: Into<Vec<u8>>>(
        identify: impl Fn(&Parts) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        let identify = move |request: &Parts| identify(request).map(T::into);
        Self { identify: Arc::new(identify), source: Source::Application }
    }

    /// Identifies callers by a header that holds a secret, such as an API key. Only its hash is stored.
    ///
    /// If the secret changes between two tries, as a refreshed access token does, the retry counts as
    /// another caller's and runs again. For such credentials, use [`by`](Self::by).
    ///
    /// # Errors
    /// If `name` is not a valid header name.
    pub fn by_header(name: &str) -> Result<Self, InvalidHeaderName> {
        let name: HeaderName = name.parse()?;
        // Use all the header's values, since the application may authenticate by any of them. A value
        // cannot contain a line feed, so joining with one is unambiguous.
        let identify = move |request: &Parts| {
            let values = request.headers.get_all(&name).into_iter().map(|value| value.as_bytes());
            Some(values.collect::<Vec<_>>().join(&b'\n'))
        };
        Ok(Self { identify: Arc::new(identify), source: Source::Header })
    }

    /// Treats all requests as one caller's, as suits an internal service. Anyone who knows a key can
    /// then be replayed its response.
    pub fn single() -> Self {
        Self::by(|_| Some("all"))
    }

    /// The scope of the request's key: a hash of its caller. `None` if there is no caller.
    pub(crate) fn scope(&self, request: &Parts) -> Option<String> {
        let caller = (self.identify)(request).filter(|caller| !caller.is_empty())?;
        Some(hex::encode(
            &Sha256::new_with_prefix([self.source as u8]).chain_update(caller).finalize()[..16],
        ))
    }
}

impl fmt::Debug for Callers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Callers").finish_non_exhaustive()
    }
}
