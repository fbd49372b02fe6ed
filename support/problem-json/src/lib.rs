//! Error responses in the form of RFC 9457, for a layer to give in place of its service's.
//!
//! ```
//! use http::StatusCode;
//!
//! let response = problem_json::problem::<String>(StatusCode::CONFLICT, "It is still running.", []);
//! assert_eq!(response.headers()["content-type"], "application/problem+json");
//! ```

#![forbid(unsafe_code)]

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Response, StatusCode};
use http_body_util::{Either, Full};
use serde_json::{Value, json};

/// The service's own body, or one that a layer wrote.
pub type Body<B> = Either<B, Full<Bytes>>;

/// A response whose body has `type`, `title`, `status`, `detail` and the `extra` members.
pub fn problem<B>(
    status: StatusCode,
    detail: &str,
    extra: impl IntoIterator<Item = (&'static str, Value)>,
) -> Response<Body<B>> {
    let title = status.canonical_reason();
    let mut body = json!({ "type": "about:blank", "title": title, "status": status.as_u16(), "detail": detail });
    extra.into_iter().for_each(|(name, value)| body[name] = value);
    let mut response = Response::new(Either::Right(format!("{body}\n").into()));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
    response
}

/// The same response, with a `Retry-After`.
pub fn retry_after<B>(seconds: u64, mut response: Response<B>) -> Response<B> {
    response.headers_mut().insert(RETRY_AFTER, seconds.into());
    response
}
