//! A pattern of paths.

use std::fmt;
use std::str::FromStr;

use crate::RulesError;
use crate::path;

/// A pattern such as `"/api/login"`, `"/users/{id}"` or `"/api/{*rest}"`, which also matches `/api`.
///
/// It matches every spelling that a backend might route there: in any letter case, with
/// percent-encoding, repeated or trailing slashes, dot segments or `;parameters`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    text: String,
    /// `None` for a parameter.
    segments: Vec<Option<Vec<u8>>>,
    takes_the_rest: bool,
}

impl Route {
    /// For the segments of one reading of a path. A router would not do: it finds one route, and we need all.
    #[inline]
    pub(crate) fn matches<'a>(&self, mut given: impl Iterator<Item = &'a [u8]>) -> bool {
        let agree = self.segments.iter().all(|wanted| {
            given
                .next()
                .is_some_and(|it| wanted.as_ref().is_none_or(|text| text.eq_ignore_ascii_case(it)))
        });
        agree && (self.takes_the_rest || given.next().is_none())
    }

    /// Whether these words have its own text among them, in order. Any reading that matches does.
    pub(crate) fn could_be_made_of<'a>(&self, mut words: impl Iterator<Item = &'a [u8]>) -> bool {
        let mut wanted = self.segments.iter().flatten().flat_map(|text| path::words(text));
        wanted.all(|text| words.any(|word| word.eq_ignore_ascii_case(text)))
    }

    /// The canonical form of its one path, if it has no parameters.
    pub(crate) fn only_path(&self) -> Option<Vec<u8>> {
        let segments: Option<Vec<_>> = self.segments.iter().map(Option::as_deref).collect();
        Some(segments.filter(|_| !self.takes_the_rest)?.join(&b'/').to_ascii_lowercase())
    }
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl FromStr for Route {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let mistake = |fix: &str| Err(RulesError::new(format!("{text:?} is not a route: {fix}")));
        if !text.trim().starts_with('/') {
            return mistake("start it with /");
        }
        let mut route =
            Self { text: text.trim().into(), segments: Vec::new(), takes_the_rest: false };
        for segment in text.trim().split('/').filter(|segment| !segment.is_empty()) {
            let name = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            match name.filter(|name| !name.contains(['{', '}'])) {
                _ if route.takes_the_rest => return mistake("{*rest} must come last"),
                Some(name) if name.starts_with('*') => route.takes_the_rest = true,
                Some(_) => route.segments.push(None),
                None if segment.contains(['{', '}', '*']) || segment.starts_with(':') => {
                    return mistake("write {name} for one whole segment, and {*rest} for the rest");
                }
                None if segment.contains(['?', '#', ';', '\\'])
                    || matches!(segment, "." | "..") =>
                {
                    return mistake("give a plain path, with no query, parameters or dots");
                }
                None => route.segments.push(Some(path::decode_segment(segment.as_bytes()))),
            }
        }
        Ok(route)
    }
}
