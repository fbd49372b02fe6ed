//! A pattern that selects requests by their path.

use std::fmt;
use std::str::FromStr;

use crate::RulesError;
use crate::path::{self, ParsedPath};

/// A path pattern such as `"/api/login"`, `"/users/{id}"` or `"/api/{*rest}"`. The last of these
/// also matches `/api`.
///
/// A route matches every spelling of a path that a backend might send to the same handler: in any
/// letter case, with percent-encoding, repeated or trailing slashes, dot segments or `;parameters`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// The pattern as it was written.
    text: String,
    /// Each segment's percent-decoded text, or `None` for a parameter such as `{id}`.
    segments: Vec<Option<Vec<u8>>>,
    /// Whether the pattern ends with `{*rest}`, which is not in `segments`.
    has_catch_all: bool,
}

impl Route {
    /// Whether any interpretation of the path matches.
    ///
    /// A router library would not do here: it finds the one best route, and every rule that
    /// matches must apply.
    #[inline]
    pub(crate) fn matches(&self, path: &ParsedPath<'_>) -> bool {
        match path {
            ParsedPath::Plain(segments) => self.matches_segments(segments.iter().copied()),
            ParsedPath::Ambiguous(interpretations) => {
                interpretations.iter().any(|it| self.matches_segments(path::segments(it)))
            }
            ParsedPath::Mixed(decoded) => self.has_literals_among(path::pieces(decoded)),
        }
    }

    #[inline]
    fn matches_segments<'a>(&self, mut given: impl Iterator<Item = &'a [u8]>) -> bool {
        let all_agree = self.segments.iter().all(|wanted| match (wanted, given.next()) {
            (_, None) => false,
            (None, Some(_)) => true,
            (Some(literal), Some(segment)) => literal.eq_ignore_ascii_case(segment),
        });
        all_agree && (self.has_catch_all || given.next().is_none())
    }

    /// Whether the route's literal segments all appear among `pieces`, in order. This holds
    /// whenever some interpretation of the path matches, so it errs towards applying the rule.
    fn has_literals_among<'a>(&self, mut pieces: impl Iterator<Item = &'a [u8]>) -> bool {
        let mut literals = self.segments.iter().flatten().flat_map(|text| path::pieces(text));
        literals.all(|literal| pieces.any(|piece| piece.eq_ignore_ascii_case(literal)))
    }

    /// If the route has no parameters, the normalized form of the one path that it stands for.
    pub(crate) fn only_path(&self) -> Option<Vec<u8>> {
        if self.has_catch_all {
            return None;
        }
        let literals: Option<Vec<_>> = self.segments.iter().map(Option::as_deref).collect();
        Some(literals?.join(&b'/').to_ascii_lowercase())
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
        let invalid = |fix: &str| Err(RulesError::new(format!("{text:?} is not a route: {fix}")));
        if !text.trim().starts_with('/') {
            return invalid("start it with /");
        }
        let mut route =
            Self { text: text.trim().into(), segments: Vec::new(), has_catch_all: false };
        for segment in text.trim().split('/').filter(|segment| !segment.is_empty()) {
            let name = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            match name.filter(|name| !name.contains(['{', '}'])) {
                _ if route.has_catch_all => return invalid("{*rest} must come last"),
                Some(name) if name.starts_with('*') => route.has_catch_all = true,
                Some(_) => route.segments.push(None),
                None if segment.contains(['{', '}', '*']) || segment.starts_with(':') => {
                    return invalid("write {name} for one whole segment, and {*rest} for the rest");
                }
                None if segment.contains(['?', '#', ';', '\\'])
                    || matches!(segment, "." | "..") =>
                {
                    return invalid("give a plain path, with no query, parameters or dots");
                }
                None => route.segments.push(Some(path::decode_segment(segment.as_bytes()))),
            }
        }
        Ok(route)
    }
}
