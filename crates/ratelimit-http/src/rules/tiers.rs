//! Which tier a client is in, if the application does not say.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use http::{HeaderMap, HeaderName};
use sha2::{Digest, Sha256};

use crate::Network;
use crate::request::sole_value;

/// The SHA-256 of a secret. Only that is kept and compared, so neither a log nor timing can show one.
type Secret = [u8; 32];

#[derive(Debug, Clone, Default)]
pub(crate) struct Tiers {
    /// Set by a trusted proxy.
    pub(super) header: Option<HeaderName>,
    pub(super) by_secret: Vec<(HeaderName, HashMap<Secret, Arc<str>>)>,
    pub(super) by_network: Vec<(Network, Arc<str>)>,
    /// Those of the table, and with a header those that rules name.
    pub(super) names: Vec<Arc<str>>,
    pub(super) default: Option<String>,
}

impl Tiers {
    pub(crate) fn of<'a>(
        &'a self,
        headers: &'a HeaderMap,
        address: Option<IpAddr>,
        is_from_proxy: bool,
    ) -> Option<&'a str> {
        let by_proxy = || {
            let name = self.header.as_ref().filter(|_| is_from_proxy)?;
            // A name that nothing knows would match no rule, and so have no limit.
            let tier = sole_value(headers, name)?;
            self.names
                .iter()
                .find(|known| known.as_bytes().eq_ignore_ascii_case(tier))
                .map(|it| &**it)
        };
        let by_secret = || {
            self.by_secret.iter().find_map(|(name, tiers)| {
                Some(&**tiers.get(&Secret::from(Sha256::digest(sole_value(headers, name)?)))?)
            })
        };
        let by_network = || {
            let address = address?;
            self.by_network.iter().find(|(network, _)| network.contains(address)).map(|it| &*it.1)
        };
        by_proxy().or_else(by_secret).or_else(by_network).or(self.default.as_deref())
    }

    pub(crate) fn can_give(&self, tier: &str) -> bool {
        let mut names = self.names.iter().map(|name| &**name).chain(self.default.as_deref());
        names.any(|name| name.eq_ignore_ascii_case(tier))
    }

    /// `value` is the secret itself, or `sha256:` and its digest.
    pub(super) fn add_secret(
        &mut self,
        header: &HeaderName,
        value: &str,
        tier: &Arc<str>,
    ) -> Result<(), &'static str> {
        let mut secret = Secret::from(Sha256::digest(value.trim()));
        if let Some(digits) = value.trim().to_lowercase().strip_prefix("sha256:") {
            hex::decode_to_slice(digits, &mut secret)
                .map_err(|_| "sha256: must be followed by 64 hexadecimal digits")?;
        }
        let known = self.by_secret.iter().position(|(name, _)| name == header);
        let (_, tiers) = match known {
            Some(index) => &mut self.by_secret[index],
            None => self.by_secret.push_mut((header.clone(), HashMap::new())),
        };
        match tiers.insert(secret, Arc::clone(tier)) {
            Some(other) if other != *tier => Err("one of these values is in an earlier tier too"),
            _ => Ok(()),
        }
    }
}
