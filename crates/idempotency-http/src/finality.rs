//! Decides which responses are stored and replayed, and which let the client try again.

use http::Response;

/// Whether a response is replayed to a retry. A handler can put this in the response's extensions to
/// override the default, which depends on the status.
///
/// By default only 401, 403, 415, 425, 429 and 503 are retryable, since each says that the request was
/// not acted on. Every other status is final. That includes 408, 500, 502 and 504, after which the
/// effect may have happened, so a timeout inside this layer must not answer 503. If the handler panics
/// or the inner service returns an error, a final 500 is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finality {
    /// The response is stored, and the handler does not run again for this key.
    Final,
    /// The handler had no effect, so the key is freed for a retry.
    Retryable,
}

impl Finality {
    pub(crate) fn of<B>(response: &Response<B>) -> Self {
        match (response.extensions().get(), response.status().as_u16()) {
            (Some(&chosen), _) => chosen,
            (None, 401 | 403 | 415 | 425 | 429 | 503) => Self::Retryable,
            (None, _) => Self::Final,
        }
    }
}
