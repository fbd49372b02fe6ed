//! One rule: a rate limit, and the requests that it applies to.

use std::fmt::{self, Display};

use http::Method;
use ratelimit::{Kind, OnStoreError, Quota};

use crate::{KeyPart, Network, Route, RulesError};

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
    /// If this is empty, the rule applies to every method.
    pub(crate) methods: Vec<Method>,
    pub(crate) tier: Option<String>,
    /// If this is empty, the rule applies to every address.
    pub(crate) networks: Vec<Network>,
    pub(crate) on_store_error: OnStoreError,
    pub(crate) is_shadow: bool,
    /// The line of the rule's name in the rules file, for error messages.
    pub(crate) line: Option<usize>,
}

impl Rule {
    /// A rule that applies to every request, with one token bucket per client IP address.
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

    /// Sets the algorithm. [`Rules::new`](crate::Rules::new) rejects [`Kind::SmoothBurst`] and
    /// [`Kind::WarmUp`], because those only delay requests and never refuse one.
    pub fn algorithm(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Sets what the rule counts by. Requests that agree on all these parts share one count.
    pub fn key(self, parts: impl IntoIterator<Item = KeyPart>) -> Self {
        Self { key: parts.into_iter().collect(), ..self }
    }

    /// Applies the rule only to this route.
    pub fn route(self, route: Route) -> Self {
        Self { route: Some(route), ..self }
    }

    /// Applies the rule only to these methods. `GET` includes `HEAD`, which runs the same handler.
    pub fn methods(self, methods: impl IntoIterator<Item = Method>) -> Self {
        Self { methods: methods.into_iter().collect(), ..self }
    }

    /// Applies the rule only to clients of this tier.
    pub fn tier(self, tier: impl Into<String>) -> Self {
        Self { tier: Some(tier.into()), ..self }
    }

    /// Applies the rule only to clients in these networks.
    pub fn networks(self, networks: impl IntoIterator<Item = Network>) -> Self {
        Self { networks: networks.into_iter().collect(), ..self }
    }

    /// Sets what the rule does while Redis is down: count locally, fail open or fail closed.
    pub fn on_store_error(self, on_store_error: OnStoreError) -> Self {
        Self { on_store_error, ..self }
    }

    /// Makes this a shadow rule, which counts and logs the requests that it would refuse, but
    /// refuses none. Use it to try out a limit on real traffic.
    pub fn shadow(self) -> Self {
        Self { is_shadow: true, ..self }
    }

    /// The rule's name, which identifies its counts and appears in response headers.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many requests the rule allows per period.
    pub fn quota(&self) -> Quota {
        self.quota
    }

    /// The parts of a request that the rule counts by.
    pub fn key_parts(&self) -> &[KeyPart] {
        &self.key
    }

    /// Whether this is a [shadow rule](Self::shadow).
    pub fn is_shadow(&self) -> bool {
        self.is_shadow
    }

    /// Whether the rule needs a request's path.
    pub fn reads_path(&self) -> bool {
        self.route.is_some() || self.key.contains(&KeyPart::Path)
    }

    /// Whether the rule needs a request's method.
    pub fn reads_method(&self) -> bool {
        !self.methods.is_empty()
    }

    /// Whether all clients share one count.
    pub(crate) fn is_global(&self) -> bool {
        self.key.iter().all(|part| *part == KeyPart::Global)
    }

    pub(crate) fn covers_method(&self, method: &str) -> bool {
        let is = |name: &str| name.eq_ignore_ascii_case(method);
        let covers = |wanted: &Method| is(wanted.as_str()) || (wanted == Method::GET && is("HEAD"));
        self.methods.is_empty() || self.methods.iter().any(covers)
    }

    /// Checks the name, the algorithm and the key.
    pub(crate) fn validate(&self) -> Result<(), RulesError> {
        // The name is sent in headers as a quoted string, without escaping.
        let needs_no_escape = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        if !(1..=64).contains(&self.name.len()) || !self.name.bytes().all(needs_no_escape) {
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

    /// An error that names this rule and its line.
    pub(crate) fn error(&self, message: impl Display) -> RulesError {
        RulesError::new(format!("rule {:?}: {message}", self.name)).at_line(self.line)
    }
}

/// Describes the whole rule on one line, with the defaults filled in.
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

/// Writes `, label item item`, or nothing if there are no items.
fn write_list(out: &mut fmt::Formatter<'_>, label: &str, items: &[impl Display]) -> fmt::Result {
    if !items.is_empty() {
        write!(out, ", {label}")?;
    }
    items.iter().try_for_each(|item| write!(out, " {item}"))
}
