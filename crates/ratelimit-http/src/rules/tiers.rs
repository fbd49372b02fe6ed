//! Finds a client's tier, such as "free" or "pro", when the application has not supplied one.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use http::{HeaderMap, HeaderName};
use sha2::{Digest, Sha256};

use crate::request::sole_value;
use crate::{Network, RulesError};

/// The SHA-256 of a secret such as an API key. Only digests are stored and compared, so that
/// neither a log nor the time that a comparison takes can reveal a secret.
type SecretDigest = [u8; 32];

/// The ways in which the rules file assigns tiers to clients.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tiers {
    /// The file's `tier_header`, in which a trusted proxy names the tier.
    pub(super) proxy_header: Option<HeaderName>,
    /// For each header that carries secrets, the tier of each secret.
    pub(super) by_secret: Vec<(HeaderName, HashMap<SecretDigest, Arc<str>>)>,
    pub(super) by_network: Vec<(Network, Arc<str>)>,
    /// The name of each `[[tier]]` and, if there is a `proxy_header`, each tier that a rule names.
    pub(super) names: Vec<Arc<str>>,
    /// The file's `default_tier`.
    pub(super) default: Option<String>,
}

impl Tiers {
    /// A client's tier, from the first of these that gives one: the trusted proxy's header, a
    /// secret, a network, the default.
    pub(crate) fn of<'a>(
        &'a self,
        headers: &HeaderMap,
        address: Option<IpAddr>,
        is_from_proxy: bool,
    ) -> Option<&'a str> {
        let from_proxy = if is_from_proxy { self.tier_named_by_proxy(headers) } else { None };
        from_proxy
            .or_else(|| self.tier_of_secret(headers))
            .or_else(|| self.tier_of_address(address?))
            .or(self.default.as_deref())
    }

    /// An unknown name is ignored. It would match no tier's rule, and leave the client unlimited.
    fn tier_named_by_proxy(&self, headers: &HeaderMap) -> Option<&str> {
        let named = sole_value(headers, self.proxy_header.as_ref()?)?;
        self.names.iter().map(Arc::as_ref).find(|it| it.as_bytes().eq_ignore_ascii_case(named))
    }

    fn tier_of_secret(&self, headers: &HeaderMap) -> Option<&str> {
        self.by_secret.iter().find_map(|(header, tiers)| {
            let digest = SecretDigest::from(Sha256::digest(sole_value(headers, header)?));
            tiers.get(&digest).map(Arc::as_ref)
        })
    }

    fn tier_of_address(&self, address: IpAddr) -> Option<&str> {
        let (_, tier) = self.by_network.iter().find(|(network, _)| network.contains(address))?;
        Some(tier)
    }

    /// Whether the rules file alone can put a client in `tier`.
    pub(crate) fn can_assign(&self, tier: &str) -> bool {
        let mut names = self.names.iter().map(Arc::as_ref).chain(self.default.as_deref());
        names.any(|name| name.eq_ignore_ascii_case(tier))
    }

    /// Puts the clients that send a secret in `header` in `tier`. `value` is either the secret
    /// itself, or `sha256:` followed by its digest in hexadecimal.
    pub(super) fn add_secret(
        &mut self,
        header: &HeaderName,
        value: &str,
        tier: &Arc<str>,
    ) -> Result<(), RulesError> {
        let mut digest = SecretDigest::from(Sha256::digest(value.trim()));
        if let Some(digits) = value.trim().to_lowercase().strip_prefix("sha256:") {
            // The decoder's error is dropped, because it quotes a character of the value.
            hex::decode_to_slice(digits, &mut digest).map_err(|_| {
                RulesError::new("sha256: must be followed by 64 hexadecimal digits")
            })?;
        }
        let known = self.by_secret.iter().position(|(name, _)| name == header);
        let (_, tiers) = match known {
            Some(index) => &mut self.by_secret[index],
            None => self.by_secret.push_mut((header.clone(), HashMap::new())),
        };
        match tiers.insert(digest, Arc::clone(tier)) {
            Some(other) if other != *tier => {
                Err(RulesError::new("one of these values is in an earlier tier too"))
            }
            _ => Ok(()),
        }
    }
}
