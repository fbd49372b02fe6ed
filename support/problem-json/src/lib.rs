//! JSON error responses in the "problem details" format of RFC 9457, for a tower layer to send
//! when it rejects a request without calling its inner service.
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

/// Either the original body `B` (`Left`), or bytes that a layer supplied in its place (`Right`).
pub type Body<B> = Either<B, Full<Bytes>>;

/// An `application/problem+json` response. Its JSON object has the members `type`, `title`, `status`
/// and `detail`, and those in `extra`.
pub fn problem<B>(
    status: StatusCode,
    detail: &str,
    extra: impl IntoIterator<Item = (&'static str, Value)>,
) -> Response<Body<B>> {
    let title = status.canonical_reason();
    let mut body = json!({
        "type": "about:blank",
        "title": title,
        "status": status.as_u16(),
        "detail": detail,
    });
    for (name, value) in extra {
        body[name] = value;
    }
    let mut response = Response::new(Either::Right(format!("{body}\n").into()));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
    response
}

/// Adds a `Retry-After` header to a response.
pub fn retry_after<B>(seconds: u64, mut response: Response<B>) -> Response<B> {
    response.headers_mut().insert(RETRY_AFTER, seconds.into());
    response
}
