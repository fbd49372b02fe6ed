//! A set of rules, and the settings that apply to all of them.

use std::collections::HashSet;
use std::num::NonZeroU64;

#[cfg(feature = "redis")]
use ratelimit_redis::Limit;

use super::tiers::Tiers;
use crate::{Network, Rule, RulesError};

/// The most rules that a set can have. There is a limit because each request is compared with every
/// rule.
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
    rules: Vec<Rule>,
    /// `None` if the proxies were never set, which differs from an empty list. See [`Peer::Proxy`](crate::Peer::Proxy).
    pub(crate) trusted_proxies: Option<Vec<Network>>,
    /// How many processes share the limits through Redis.
    #[cfg_attr(not(feature = "redis"), expect(dead_code))]
    pub(crate) gateways: NonZeroU64,
    pub(crate) ipv6_prefix: u8,
    pub(crate) tiers: Tiers,
}

impl Rules {
    /// A set of these rules with the default settings: no trusted proxies, one gateway, and IPv6
    /// clients identified by their /64 network.
    ///
    /// # Errors
    /// If a rule is not valid, two rules have the same name, or there are more than [`MAX_RULES`].
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Result<Self, RulesError> {
        let rules: Vec<_> = rules.into_iter().collect();
        if let Some(extra) = rules.get(MAX_RULES) {
            return Err(extra.error(format!("there can be at most {MAX_RULES} rules")));
        }
        let mut names = HashSet::new();
        for rule in &rules {
            rule.validate()?;
            if !names.insert(rule.name()) {
                return Err(rule.error("another rule has this name: counts are kept by name"));
            }
        }
        Ok(Self {
            rules,
            trusted_proxies: None,
            gateways: NonZeroU64::MIN,
            ipv6_prefix: 64,
            tiers: Tiers::default(),
        })
    }

    /// Sets the proxies that are trusted to give the client's address in `X-Forwarded-For`.
    #[must_use]
    pub fn trusted_proxies(self, networks: impl IntoIterator<Item = Network>) -> Self {
        Self { trusted_proxies: Some(networks.into_iter().collect()), ..self }
    }

    /// Sets how many processes share the limits. While Redis is down, each of them enforces a limit
    /// divided by this number.
    #[must_use]
    pub fn gateways(self, gateways: NonZeroU64) -> Self {
        Self { gateways, ..self }
    }

    /// Sets how many leading bits of an IPv6 address identify a client.
    ///
    /// # Errors
    /// If `bits` is not from 1 to 128.
    pub fn ipv6_prefix(self, bits: u8) -> Result<Self, RulesError> {
        match bits {
            1..=128 => Ok(Self { ipv6_prefix: bits, ..self }),
            _ => Err(RulesError::new("ipv6_prefix must be from 1 to 128, such as 64 or 56")),
        }
    }

    /// The rules, in the order in which they were given.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Whether `trusted_proxies` is set, even if only to an empty list.
    pub fn lists_proxies(&self) -> bool {
        self.trusted_proxies.is_some()
    }

    /// Checks that the rules work without an application that supplies [`Tier`](crate::Tier)
    /// extensions, as they must in `ratelimitd`.
    ///
    /// # Errors
    /// If a rule selects a tier that the rules file never assigns to a client.
    pub fn check_standalone(&self) -> Result<(), RulesError> {
        let is_unreachable =
            |rule: &&Rule| rule.tier.as_ref().is_some_and(|it| !self.tiers.can_assign(it));
        self.rules.iter().find(is_unreachable).map_or(Ok(()), |rule| {
            Err(rule.error("no client has this tier: name it in a [[tier]] or as default_tier"))
        })
    }

    /// Converts each rule to a [`Limit`] that can be counted in Redis.
    ///
    /// # Errors
    /// If Redis cannot count a rule's quota exactly. See [`LimitError`](crate::LimitError).
    #[cfg(feature = "redis")]
    pub fn limits(&self) -> Result<Vec<Limit>, RulesError> {
        let to_limit = |rule: &Rule| {
            let limit = Limit::new(rule.name(), rule.kind, rule.quota())
                .map_err(|error| rule.error(error).caused_by(error))?;
            Ok(limit.on_store_error(rule.on_store_error).gateways(self.gateways))
        };
        self.rules.iter().map(to_limit).collect()
    }
}
