//! Parses a request's path into every interpretation that a backend might give it.
//!
//! Backends disagree. nginx treats `%2F` as a slash and resolves `..`, while axum does neither.
//! Tomcat drops `;parameters`, and Express ignores letter case. If we followed one of them, a client
//! could bypass a rule on the others, so a rule applies if any interpretation matches its route.

use percent_encoding::percent_decode;
use smallvec::SmallVec;

/// Text that backends treat in different ways. Dot segments are another such ambiguity.
const AMBIGUOUS_TEXT: [&str; 6] = ["//", "%2f", "\\", "%5c", ";", "%3b"];

/// A request's path, classified by how many ways there are to interpret it.
#[derive(Debug)]
pub(crate) enum ParsedPath<'a> {
    /// The usual case, in which every backend sees these segments.
    Plain(SmallVec<[&'a [u8]; 8]>),
    /// The path needs decoding, and has at most one kind of ambiguity, which a backend either
    /// normalizes or leaves alone. These are the possible results, with the normalized one first.
    Ambiguous(Vec<Vec<u8>>),
    /// The path has several kinds of ambiguity. Backends resolve those in different orders, which
    /// gives too many interpretations to list. This is the whole path, percent-decoded.
    Mixed(Vec<u8>),
}

impl<'a> ParsedPath<'a> {
    /// Parses the path in a request's target.
    pub(crate) fn of(target: &'a [u8]) -> Self {
        let path = path_of(target);
        let segments: SmallVec<_> = segments(path).collect();
        let is_unusual = path.iter().any(|byte| matches!(byte, b'%' | b'\\' | b';'))
            || path.starts_with(b"//")
            || segments.iter().copied().any(is_dot_segment);
        if is_unusual { Self::of_unusual(path) } else { Self::Plain(segments) }
    }

    fn of_unusual(path: &[u8]) -> Self {
        let decoded: Vec<u8> = percent_decode(path).collect();
        if count_ambiguities(path, &decoded) > 1 {
            return Self::Mixed(decoded);
        }
        let literal: Vec<_> = segments(path).map(decode_segment).collect();
        let mut interpretations = vec![normalize(&decoded), literal.join(&b'/')];
        // A backend that uses a URL parser takes the segment after two leading slashes for a host.
        if path.starts_with(b"//") || path.starts_with(b"/\\") {
            let after_host: Vec<_> = segments(&interpretations[0]).skip(1).collect();
            interpretations.push(after_host.join(&b'/'));
        }
        Self::Ambiguous(interpretations)
    }

    /// The path as part of a client's key, which is the same for every spelling of it.
    ///
    /// All mixed paths share one key. Otherwise a client could invent any number of them, and get
    /// new quota for each.
    pub(crate) fn normalized(&self) -> Vec<u8> {
        match self {
            Self::Plain(segments) => segments.join(&b'/').to_ascii_lowercase(),
            Self::Ambiguous(interpretations) => interpretations[0].to_ascii_lowercase(),
            Self::Mixed(_) => b"..".into(),
        }
    }
}

/// How many different kinds of ambiguity a path has.
fn count_ambiguities(path: &[u8], decoded: &[u8]) -> usize {
    let contains =
        |text: &str| path.windows(text.len()).any(|it| it.eq_ignore_ascii_case(text.as_bytes()));
    let has_dot_segment = pieces(decoded).any(is_dot_segment);
    let has_encoded_dot = has_dot_segment && contains("%2e");
    let others = AMBIGUOUS_TEXT.into_iter().filter(|text| contains(text)).count();
    usize::from(has_dot_segment) + usize::from(has_encoded_dot) + others
}

/// Splits a path at its slashes, and leaves out empty segments.
pub(crate) fn segments(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|segment| !segment.is_empty())
}

/// Splits a decoded path at every character that some backend treats as a separator.
pub(crate) fn pieces(decoded: &[u8]) -> impl Iterator<Item = &[u8]> {
    decoded.split(|byte| matches!(byte, b'/' | b'\\' | b';'))
}

fn is_dot_segment(segment: &[u8]) -> bool {
    matches!(segment, b"." | b"..")
}

/// Percent-decodes one segment. An encoded slash becomes a backslash, so that it stays inside its
/// segment when the segments are joined and split again.
pub(crate) fn decode_segment(segment: &[u8]) -> Vec<u8> {
    percent_decode(segment).map(|byte| if byte == b'/' { b'\\' } else { byte }).collect()
}

/// Removes the query from a request's target, and also the scheme and host if it is an absolute URL.
fn path_of(target: &[u8]) -> &[u8] {
    let path = target.split(|byte| matches!(byte, b'?' | b'#')).next().unwrap_or_default();
    if path.starts_with(b"/") {
        return path;
    }
    let mut parts = path.splitn(3, |&byte| byte == b'/');
    match (parts.next(), parts.next(), parts.next()) {
        // This matches `scheme://`, and `rest` is the host followed by the path.
        (Some([.., b':']), Some([]), Some(rest)) => {
            &rest[rest.iter().position(|&byte| byte == b'/').unwrap_or(rest.len())..]
        }
        _ => path,
    }
}

/// Treats backslashes as slashes, drops `;parameters` and empty segments, and resolves `.` and `..`.
fn normalize(decoded: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    for segment in decoded.split(|byte| matches!(byte, b'/' | b'\\')) {
        match pieces(segment).next().unwrap_or_default() {
            b"" | b"." => {}
            b".." => _ = kept.pop(),
            without_parameters => kept.push(without_parameters),
        }
    }
    kept.join(&b'/')
}
