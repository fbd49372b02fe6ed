//! Which requests are limited, and how.

mod error;
mod file;
mod network;
mod route;
mod rule;
mod tiers;

use std::collections::HashSet;
use std::num::NonZeroU64;

pub use error::RulesError;
pub use file::MAX_FILE_SIZE;
pub use network::Network;
pub use route::Route;
pub use rule::{KeyPart, Rule};
pub(crate) use tiers::Tiers;

/// The most rules in a set. Each request is compared with every one.
pub const MAX_RULES: usize = 1_000;

/// A set of rules: [`read`](Self::read) from a file, parsed from its text, or built in code.
///
/// ```
/// let rules: ratelimit_http::Rules = r#"
///     trusted_proxies = ["10.0.0.0/8"]
///
///     [[rule]]
///     name = "login"
///     route = "/api/login"
///     methods = ["POST"]
///     limit = "5/min"
/// "#.parse()?;
/// assert_eq!(rules.rules()[0].name(), "login");
/// # Ok::<(), ratelimit_http::RulesError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Rules {
    pub(crate) rules: Vec<Rule>,
    pub(crate) trusted_proxies: Option<Vec<Network>>,
    #[cfg_attr(not(feature = "redis"), expect(dead_code))]
    pub(crate) gateways: NonZeroU64,
    pub(crate) ipv6_prefix: u8,
    pub(crate) tiers: Tiers,
}

impl Rules {
    /// These rules, with no trusted proxy, one gateway, and IPv6 clients told apart by their /64.
    ///
    /// # Errors
    /// If two have one name, a name could not go in a header, or there are over [`MAX_RULES`].
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Result<Self, RulesError> {
        let rules: Vec<_> = rules.into_iter().collect();
        if let Some(extra) = rules.get(MAX_RULES) {
            return Err(extra.error(format!("there can be at most {MAX_RULES} rules")));
        }
        let mut names = HashSet::new();
        for rule in &rules {
            rule.check()?;
            if !names.insert(rule.name()) {
                return Err(rule.error("another rule has this name: counts are kept by name"));
            }
        }
        let (gateways, tiers) = (NonZeroU64::MIN, Tiers::default());
        Ok(Self { rules, trusted_proxies: None, gateways, ipv6_prefix: 64, tiers })
    }

    /// Sets the peers whose `X-Forwarded-For` is believed.
    #[must_use]
    pub fn trusted_proxies(self, networks: impl IntoIterator<Item = Network>) -> Self {
        Self { trusted_proxies: Some(networks.into_iter().collect()), ..self }
    }

    /// Sets how many processes share the limits, for their shares while Redis is down.
    #[must_use]
    pub fn gateways(self, gateways: NonZeroU64) -> Self {
        Self { gateways, ..self }
    }

    /// Sets how many leading bits of an IPv6 address name a client.
    ///
    /// # Errors
    /// Unless it is from 1 to 128.
    pub fn ipv6_prefix(self, bits: u8) -> Result<Self, RulesError> {
        match bits {
            1..=128 => Ok(Self { ipv6_prefix: bits, ..self }),
            _ => Err(RulesError::new("ipv6_prefix must be from 1 to 128, such as 64 or 56")),
        }
    }

    /// The rules, in their order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Whether the trusted proxies are set, even if to none.
    pub fn lists_proxies(&self) -> bool {
        self.trusted_proxies.is_some()
    }

    /// Checks that no rule waits for a tier that only an application could give.
    ///
    /// # Errors
    /// For the first that does.
    pub fn check_standalone(&self) -> Result<(), RulesError> {
        let is_stranded =
            |rule: &&Rule| rule.tier.as_ref().is_some_and(|it| !self.tiers.can_give(it));
        self.rules.iter().find(is_stranded).map_or(Ok(()), |rule| {
            Err(rule.error("no client has this tier: name it in a [[tier]] or as default_tier"))
        })
    }
}
