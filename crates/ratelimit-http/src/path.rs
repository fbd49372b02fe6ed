//! The ways in which a backend might read a path.
//!
//! Backends disagree. nginx takes `%2F` for a slash and resolves `..`; axum does neither; Tomcat drops
//! `;parameters`; Express ignores case. To pick one would leave a way around a rule on the others, so
//! a rule applies if any reading matches.

use percent_encoding::percent_decode;
use smallvec::SmallVec;

use crate::Route;

#[derive(Debug)]
pub(crate) enum Readings<'a> {
    /// The usual case: all agree on these segments.
    Plain(SmallVec<[&'a [u8]; 8]>),
    /// It has one kind of oddity, which a backend either acts on or does not. The first acts on it.
    Few(Vec<Vec<u8>>),
    /// It mixes oddities, which backends take in any order. This is all of it, decoded.
    Tangled(Vec<u8>),
}

impl<'a> Readings<'a> {
    pub(crate) fn of(target: &'a [u8]) -> Self {
        let path = path_of(target);
        let plain: SmallVec<_> = segments(path).collect();
        let is_odd = |byte: &u8| matches!(byte, b'%' | b'\\' | b';');
        if path.iter().any(is_odd) || path.starts_with(b"//") || plain.iter().copied().any(is_dots)
        {
            return Self::of_odd(path);
        }
        Self::Plain(plain)
    }

    fn of_odd(path: &[u8]) -> Self {
        let decoded: Vec<u8> = percent_decode(path).collect();
        let has = |text: &&str| {
            path.windows(text.len()).any(|it| it.eq_ignore_ascii_case(text.as_bytes()))
        };
        let dots = if words(&decoded).any(is_dots) { 1 + usize::from(has(&"%2e")) } else { 0 };
        if dots + ["//", "%2f", "\\", "%5c", ";", "%3b"].into_iter().filter(has).count() > 1 {
            return Self::Tangled(decoded);
        }
        let literal: Vec<_> = segments(path).map(decode_segment).collect();
        let mut readings = vec![resolve(&decoded), literal.join(&b'/')];
        // To a parser of URLs, what follows two slashes is a host.
        if path.starts_with(b"//") || path.starts_with(b"/\\") {
            readings.push(Vec::from_iter(segments(&readings[0]).skip(1)).join(&b'/'));
        }
        Self::Few(readings)
    }

    #[inline]
    pub(crate) fn match_route(&self, route: &Route) -> bool {
        match self {
            Self::Plain(plain) => route.matches(plain.iter().copied()),
            Self::Few(readings) => readings.iter().any(|it| route.matches(segments(it))),
            Self::Tangled(decoded) => route.could_be_made_of(words(decoded)),
        }
    }

    /// The same bytes for every spelling. Tangled paths all count as one, since they have no end.
    pub(crate) fn canonical(&self) -> Vec<u8> {
        match self {
            Self::Plain(plain) => plain.join(&b'/').to_ascii_lowercase(),
            Self::Few(readings) => readings[0].to_ascii_lowercase(),
            Self::Tangled(_) => b"..".into(),
        }
    }
}

fn segments(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|segment| !segment.is_empty())
}

/// Split at all that any backend splits at.
pub(crate) fn words(decoded: &[u8]) -> impl Iterator<Item = &[u8]> {
    decoded.split(|byte| matches!(byte, b'/' | b'\\' | b';'))
}

fn is_dots(segment: &[u8]) -> bool {
    matches!(segment, b"." | b"..")
}

/// A slash that was encoded stays inside its segment, as a backslash.
pub(crate) fn decode_segment(segment: &[u8]) -> Vec<u8> {
    percent_decode(segment).map(|byte| if byte == b'/' { b'\\' } else { byte }).collect()
}

/// Without the query, and without the scheme and host that a request to a proxy may have.
fn path_of(target: &[u8]) -> &[u8] {
    let path = target.split(|byte| matches!(byte, b'?' | b'#')).next().unwrap_or_default();
    if path.starts_with(b"/") {
        return path;
    }
    let mut parts = path.splitn(3, |&byte| byte == b'/');
    match (parts.next(), parts.next(), parts.next()) {
        (Some([.., b':']), Some([]), Some(rest)) => {
            &rest[rest.iter().position(|&byte| byte == b'/').unwrap_or(rest.len())..]
        }
        _ => path,
    }
}

fn resolve(decoded: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    for segment in decoded.split(|byte| matches!(byte, b'/' | b'\\')) {
        match words(segment).next().unwrap_or_default() {
            b"" | b"." => {}
            b".." => _ = kept.pop(),
            without_parameters => kept.push(without_parameters),
        }
    }
    kept.join(&b'/')
}
