//! One rule.

use std::fmt::{self, Display};
use std::str::FromStr;

use http::{HeaderName, Method};
use ratelimit::{Kind, OnStoreError, Quota};

use crate::{Network, Route, RulesError};

/// A limit, and the requests that it applies to.
///
/// ```
/// use ratelimit_http::{KeyPart, Rule};
///
/// let search = Rule::new("search", "30/min".parse()?).route("/search".parse()?).key([KeyPart::User]);
/// assert_eq!(search.quota().count(), 30);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Rule {
    name: String,
    quota: Quota,
    pub(crate) kind: Kind,
    pub(crate) key: Vec<KeyPart>,
    pub(crate) route: Option<Route>,
    pub(crate) methods: Vec<Method>,
    pub(crate) tier: Option<String>,
    pub(crate) networks: Vec<Network>,
    pub(crate) on_store_error: OnStoreError,
    pub(crate) is_shadow: bool,
    pub(crate) line: Option<usize>,
}

/// What tells one client of a rule from another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeyPart {
    /// `"ip"`: the client's address.
    Ip,
    /// `"global"`: nothing, so all share one count.
    Global,
    /// `"path"`: the path, however it is spelled.
    Path,
    /// `"user"`: the application's [`User`](crate::User), or else the address.
    User,
    /// `"header:NAME"`: its value, or else the address. A client can make values up, so pair a rule
    /// on a header with one on the address.
    Header(HeaderName),
}

impl Rule {
    /// A token bucket for each address, on every request.
    pub fn new(name: impl Into<String>, quota: Quota) -> Self {
        Self {
            name: name.into(),
            quota,
            kind: Kind::TokenBucket,
            key: vec![KeyPart::Ip],
            route: None,
            methods: Vec::new(),
            tier: None,
            networks: Vec::new(),
            on_store_error: OnStoreError::default(),
            is_shadow: false,
            line: None,
        }
    }

    /// Sets the algorithm: any of the five that refuse.
    pub fn algorithm(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Sets what the requests of one client have in common.
    pub fn key(self, parts: impl IntoIterator<Item = KeyPart>) -> Self {
        Self { key: parts.into_iter().collect(), ..self }
    }

    /// Applies it only to this route.
    pub fn route(self, route: Route) -> Self {
        Self { route: Some(route), ..self }
    }

    /// Applies it only to these methods. `GET` includes `HEAD`, which runs the same handler.
    pub fn methods(self, methods: impl IntoIterator<Item = Method>) -> Self {
        Self { methods: methods.into_iter().collect(), ..self }
    }

    /// Applies it only to clients of this tier.
    pub fn tier(self, tier: impl Into<String>) -> Self {
        Self { tier: Some(tier.into()), ..self }
    }

    /// Applies it only to clients in these networks.
    pub fn networks(self, networks: impl IntoIterator<Item = Network>) -> Self {
        Self { networks: networks.into_iter().collect(), ..self }
    }

    /// Sets what it does while Redis cannot be asked.
    pub fn on_store_error(self, on_store_error: OnStoreError) -> Self {
        Self { on_store_error, ..self }
    }

    /// Makes it count and log what it would refuse, and refuse nothing.
    pub fn shadow(self) -> Self {
        Self { is_shadow: true, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its quota.
    pub fn quota(&self) -> Quota {
        self.quota
    }

    /// What tells its clients apart.
    pub fn key_parts(&self) -> &[KeyPart] {
        &self.key
    }

    /// Whether it only watches.
    pub fn is_shadow(&self) -> bool {
        self.is_shadow
    }

    /// Whether it needs a request's path.
    pub fn reads_path(&self) -> bool {
        self.route.is_some() || self.key.contains(&KeyPart::Path)
    }

    /// Whether it needs a request's method.
    pub fn reads_method(&self) -> bool {
        !self.methods.is_empty()
    }

    pub(crate) fn is_global(&self) -> bool {
        self.key.iter().all(|part| *part == KeyPart::Global)
    }

    pub(crate) fn covers_method(&self, method: &str) -> bool {
        let is = |name: &str| name.eq_ignore_ascii_case(method);
        let covers = |wanted: &Method| is(wanted.as_str()) || (wanted == Method::GET && is("HEAD"));
        self.methods.is_empty() || self.methods.iter().any(covers)
    }

    pub(crate) fn check(&self) -> Result<(), RulesError> {
        let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        if !(1..=64).contains(&self.name.len()) || !self.name.bytes().all(is_plain) {
            Err(self
                .error("a name goes in headers: use 1 to 64 ASCII characters, with no \" or \\"))
        } else if matches!(self.kind, Kind::SmoothBurst | Kind::WarmUp) {
            Err(self.error(format!("{} never refuses: to pace, use leaky-bucket", self.kind)))
        } else if self.key.is_empty() || (self.key.len() > 1 && self.key.contains(&KeyPart::Global))
        {
            Err(self.error("a key is \"global\" alone, or one or more other parts"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn error(&self, message: impl Display) -> RulesError {
        RulesError::new(format!("rule {:?}: {message}", self.name)).on(self.line)
    }
}

/// One line that says all of it, with the defaults filled in.
impl Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {} {}", self.name, self.kind, self.quota)?;
        if self.quota.burst() != self.quota.count() {
            write!(out, ", burst {}", self.quota.burst())?;
        }
        write_list(out, "key", &self.key)?;
        write_list(out, "methods", &self.methods)?;
        write_list(out, "route", self.route.as_slice())?;
        write_list(out, "tier", self.tier.as_slice())?;
        write_list(out, "network", &self.networks)?;
        write!(out, ", on store error {}", format!("{:?}", self.on_store_error).to_lowercase())?;
        out.write_str(if self.is_shadow { ", shadow" } else { "" })
    }
}

fn write_list(out: &mut fmt::Formatter<'_>, label: &str, items: &[impl Display]) -> fmt::Result {
    if !items.is_empty() {
        write!(out, ", {label}")?;
    }
    items.iter().try_for_each(|item| write!(out, " {item}"))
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
        let plain = text.trim().to_lowercase();
        let header = plain.strip_prefix("header:").and_then(|name| name.trim().parse().ok());
        match (plain.as_str(), header) {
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
