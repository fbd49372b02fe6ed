//! Parses the `Idempotency-Key` header, and fingerprints the request that it came with.

use http::request::Parts;
use http::{HeaderMap, HeaderName};
use idempotency::{Fingerprint, Token};

pub(crate) const HEADER: HeaderName = HeaderName::from_static("idempotency-key");

/// The length in characters of the longest key that an `Idempotency-Key` header may carry.
pub const MAX_HEADER_KEY_LEN: usize = 255;

/// A request extension that gives the handler its key. Pass it on to downstream services, so that they
/// can detect a second run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdempotencyKey {
    /// A hash that identifies the caller.
    pub scope: String,
    /// The caller's key. It is unique only together with the scope.
    pub id: String,
    /// The fencing token, which is different for each run of the handler.
    pub token: Token,
}

/// Returns the key, or `None` if the header is missing, repeated or malformed.
///
/// The IETF draft puts the key in quotes, but many clients send it bare. Both forms give the same key.
pub(crate) fn parse(headers: &HeaderMap) -> Option<String> {
    let mut values = headers.get_all(HEADER).into_iter();
    let text = values.next().filter(|_| values.next().is_none())?.to_str().ok()?.trim();
    let key = match text.strip_prefix('"') {
        Some(rest) => unquote(rest.strip_suffix('"')?)?,
        None => text.into(),
    };
    (1..=MAX_HEADER_KEY_LEN).contains(&key.len()).then_some(key)
}

/// Resolves the escapes `\"` and `\\` in the inside of a quoted string. Any other escape is malformed.
fn unquote(text: &str) -> Option<String> {
    let mut key = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        key.push(match character {
            '"' => return None,
            '\\' => characters.next().filter(|escaped| matches!(escaped, '"' | '\\'))?,
            plain => plain,
        });
    }
    Some(key)
}

/// Hashes the method, the path with its query, and the body. They are joined with spaces, which is
/// unambiguous because neither a method nor a path can contain one.
pub(crate) fn fingerprint(request: &Parts, body: &[u8]) -> Fingerprint {
    let uri = &request.uri;
    #[cfg(feature = "axum")]
    let uri = request.extensions.get().map_or(uri, |axum::extract::OriginalUri(uri)| uri);
    let target = uri.path_and_query().map_or("/", |target| target.as_str());
    Fingerprint::of(
        [request.method.as_str().as_bytes(), target.as_bytes(), &Fingerprint::of(body).0]
            .join(&b' '),
    )
}
