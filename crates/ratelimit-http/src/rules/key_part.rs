//! The parts of a request that a rule can count by.

use std::fmt::{self, Display};
use std::str::FromStr;

use http::HeaderName;

use crate::RulesError;

/// One part of a rule's key. Requests that agree on every part of the key share one count.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyPart {
    /// `"ip"`: the client's IP address.
    Ip,
    /// `"global"`: the same for every request, so that all clients share one count.
    Global,
    /// `"path"`: the request's path, normalized so that all its spellings share one count.
    Path,
    /// `"user"`: the request's [`User`](crate::User) extension, or the IP address if it has none.
    User,
    /// `"header:NAME"`: the value of that header, or the IP address if the request has none.
    ///
    /// A client can invent new values to get new quota, so add a rule on the IP address as well.
    Header(HeaderName),
}

impl Display for KeyPart {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ip => out.write_str("ip"),
            Self::Global => out.write_str("global"),
            Self::Path => out.write_str("path"),
            Self::User => out.write_str("user"),
            Self::Header(name) => write!(out, "header:{name}"),
        }
    }
}

impl FromStr for KeyPart {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let lowercase = text.trim().to_lowercase();
        let header = lowercase.strip_prefix("header:").and_then(|name| name.trim().parse().ok());
        match (lowercase.as_str(), header) {
            (_, Some(name)) => Ok(Self::Header(name)),
            ("ip", _) => Ok(Self::Ip),
            ("global", _) => Ok(Self::Global),
            ("path", _) => Ok(Self::Path),
            ("user", _) => Ok(Self::User),
            _ => Err(RulesError::new(format!(
                "{text:?} is not a key: use \"ip\", \"global\", \"path\", \"user\" or \"header:NAME\""
            ))),
        }
    }
}
