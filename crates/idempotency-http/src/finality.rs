//! Which responses are kept.

use http::Response;

/// Whether a response is replayed to a retry. As a response extension, it overrules the status.
///
/// By status, only 401, 403, 415, 425, 429 and 503 are retryable: each says that the request was not
/// acted on. All others are final, with 408, 500, 502 and 504, after which an effect may have happened.
/// So a timeout inside this layer must not answer 503. A handler that panics, or a service that fails,
/// is a final 500.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finality {
    /// It is kept, and the handler does not run again.
    Final,
    /// The handler had no effect, and the key is free.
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
