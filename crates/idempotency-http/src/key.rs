//! The header's value, and what the handler is told of it.

use http::request::Parts;
use http::{HeaderMap, HeaderName};
use idempotency::{Fingerprint, Token};

pub(crate) const HEADER: HeaderName = HeaderName::from_static("idempotency-key");

/// The most characters in a key.
pub const MAX_KEY_LEN: usize = 255;

/// A request extension for the handler: what to pass downstream, where a second run can be recognised.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdempotencyKey {
    /// A digest of the caller.
    pub scope: String,
    /// The caller's key. It is unique only together with the scope.
    pub id: String,
    /// Different for each run.
    pub token: Token,
}

/// The draft has the key in quotes, and many clients send it bare. Both are the same key.
pub(crate) fn parse(headers: &HeaderMap) -> Option<String> {
    let mut values = headers.get_all(HEADER).into_iter();
    let text = values.next().filter(|_| values.next().is_none())?.to_str().ok()?.trim();
    let key = match text.strip_prefix('"') {
        Some(rest) => unquote(rest.strip_suffix('"')?)?,
        None => text.into(),
    };
    (1..=MAX_KEY_LEN).contains(&key.len()).then_some(key)
}

fn unquote(text: &str) -> Option<String> {
    let (mut key, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        key.push(match character {
            '"' => return None,
            '\\' => characters.next().filter(|escaped| matches!(escaped, '"' | '\\'))?,
            plain => plain,
        });
    }
    Some(key)
}

/// Neither a method nor a target can hold a space, so no text can fake the joins.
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
