//! One request against one rule: whether it applies, and under which key.

use std::cell::OnceCell;
use std::net::IpAddr;

use sha2::{Digest, Sha256};
use smallvec::SmallVec;

use crate::address::{Origin, subscriber};
use crate::path::Readings;
use crate::request::sole_value;
use crate::{KeyPart, NoAddress, Peer, Request, Route, Rule, Rules};

/// Each part is a letter, its bytes, and their number. So no text can pose as another client's key.
/// Redis stores a digest of this, so the layout must not change.
pub(crate) type ClientKey = SmallVec<[u8; MAX_KEY_LEN]>;

/// A longer key is kept as its digest, so that a client cannot choose how much memory it takes.
const MAX_KEY_LEN: usize = 32;

/// A request, with what is worked out at most once for all the rules.
pub(crate) struct Client<'a> {
    request: &'a Request<'a>,
    rules: &'a Rules,
    pub(crate) origin: Origin,
    path: OnceCell<Readings<'a>>,
    tier: OnceCell<Option<&'a str>>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(request: &'a Request<'a>, rules: &'a Rules) -> Self {
        let origin = Origin::of(request.peer, request.headers, rules);
        Self { request, rules, origin, path: OnceCell::new(), tier: OnceCell::new() }
    }

    pub(crate) fn subscriber(&self) -> Option<IpAddr> {
        self.origin.address.map(|address| subscriber(address, self.rules.ipv6_prefix))
    }

    pub(crate) fn is_under(&self, rule: &Rule) -> Result<bool, NoAddress> {
        let is_tier =
            |wanted: &String| self.tier().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let applies = rule.covers_method(self.request.method)
            && rule.route.as_ref().is_none_or(|route| self.path().match_route(route))
            && rule.tier.as_ref().is_none_or(is_tier);
        if !applies || rule.networks.is_empty() {
            return Ok(applies);
        }
        match (self.origin.address, self.request.peer) {
            (Some(address), _) => Ok(rule.networks.iter().any(|network| network.contains(address))),
            (None, Peer::Named(_)) => Ok(false),
            (None, _) => Err(NoAddress),
        }
    }

    pub(crate) fn write_key(&self, rule: &Rule, key: &mut ClientKey) -> Result<(), NoAddress> {
        for part in &rule.key {
            let (letter, text) = match part {
                KeyPart::Ip => (b'a', None),
                // The name spreads global rules over a cluster's shards.
                KeyPart::Global => (b'g', Some(rule.name().as_bytes())),
                KeyPart::User => {
                    (b'u', self.request.user.filter(|it| !it.is_empty()).map(str::as_bytes))
                }
                KeyPart::Header(name) => (b'h', sole_value(self.request.headers, name)),
                KeyPart::Path => {
                    let path = rule.route.as_ref().and_then(Route::only_path);
                    push(key, b'p', &path.unwrap_or_else(|| self.path().canonical()));
                    continue;
                }
            };
            match (text, self.subscriber(), self.request.peer) {
                (Some(text), ..) => push(key, letter, text),
                (None, Some(IpAddr::V4(address)), _) => push(key, b'a', &address.octets()),
                (None, Some(IpAddr::V6(address)), _) => push(key, b'a', &address.octets()),
                (None, None, Peer::Named(name)) => push(key, b'n', name.as_bytes()),
                (None, None, _) => return Err(NoAddress),
            }
        }
        if key.len() > MAX_KEY_LEN {
            *key = ClientKey::from_slice(&Sha256::digest(&key[..]));
        }
        Ok(())
    }

    fn path(&self) -> &Readings<'a> {
        self.path.get_or_init(|| Readings::of(self.request.target))
    }

    fn tier(&self) -> Option<&'a str> {
        let Origin { address, is_from_proxy, .. } = self.origin;
        let from_rules = || self.rules.tiers.of(self.request.headers, address, is_from_proxy);
        *self.tier.get_or_init(|| self.request.tier.or_else(from_rules))
    }
}

#[inline(always)]
fn push(key: &mut ClientKey, letter: u8, bytes: &[u8]) {
    key.push(letter);
    key.extend_from_slice(bytes);
    key.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
}
