//! The ways in which a backend might read a path.
//!
//! Backends disagree. nginx takes `%2F` for a slash and resolves `..`; axum does neither; Tomcat drops
//! `;parameters`; Express ignores case. To pick one would leave a way around a rule on the others, so
//! a rule applies if any reading matches.

use std::borrow::Cow;

use percent_encoding::percent_decode;
use smallvec::SmallVec;

use crate::Route;

type Segments<'a> = SmallVec<[&'a [u8]; 8]>;

#[derive(Debug)]
pub(crate) enum Readings<'a> {
    /// The usual case: all agree.
    Plain(Segments<'a>),
    /// The most thorough first.
    Several([Vec<u8>; 4]),
}

#[derive(Clone, Copy)]
enum Dots {
    Resolved,
    Kept,
}

impl<'a> Readings<'a> {
    pub(crate) fn of(target: &'a [u8]) -> Self {
        let path = path_of(target);
        let is_odd = |byte: &u8| matches!(byte, b'%' | b'\\' | b';');
        let plain: Segments<'a> = segments(path).collect();
        if !path.iter().any(is_odd) && !plain.iter().any(|it| matches!(*it, b"." | b"..")) {
            return Self::Plain(plain);
        }
        let decoded: Cow<'_, [u8]> = percent_decode(path).into();
        let decoded_first =
            || decoded.split(|byte| matches!(byte, b'/' | b'\\')).map(<[u8]>::to_vec);
        let split_first = || segments(path).map(decode_segment);
        Self::Several([
            join(decoded_first(), Dots::Resolved),
            join(decoded_first(), Dots::Kept),
            join(split_first(), Dots::Resolved),
            join(split_first(), Dots::Kept),
        ])
    }

    #[inline]
    pub(crate) fn match_route(&self, route: &Route) -> bool {
        match self {
            Self::Plain(plain) => route.matches(plain.iter().copied()),
            Self::Several(readings) => readings.iter().any(|it| route.matches(segments(it))),
        }
    }

    /// The same bytes for every spelling.
    pub(crate) fn canonical(&self) -> Vec<u8> {
        match self {
            Self::Plain(plain) => plain.join(&b'/'),
            Self::Several([thorough, ..]) => thorough.clone(),
        }
        .to_ascii_lowercase()
    }
}

fn segments(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|segment| !segment.is_empty())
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
    let mut parts = path.splitn(4, |&byte| byte == b'/');
    match (parts.next(), parts.next()) {
        (Some([.., b':']), Some([])) => parts.nth(1).unwrap_or_default(),
        _ => path,
    }
}

fn join(segments: impl Iterator<Item = Vec<u8>>, dots: Dots) -> Vec<u8> {
    let mut kept = Vec::new();
    for mut segment in segments {
        let bare = segment.iter().position(|&byte| byte == b';').unwrap_or(segment.len());
        match (&segment[..bare], dots) {
            (b"" | b".", Dots::Resolved) => {}
            (b"..", Dots::Resolved) => _ = kept.pop(),
            // To a backend that knows no parameters, `;a` alone is still a segment.
            (b"", Dots::Kept) => kept.push(segment),
            _ => {
                segment.truncate(bare);
                kept.push(segment);
            }
        }
    }
    kept.join(&b'/')
}
