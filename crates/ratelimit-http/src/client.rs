//! One request against one rule: whether it applies, and under which key.

use std::cell::OnceCell;
use std::net::IpAddr;

use smallvec::SmallVec;

use crate::address::{Origin, subscriber};
use crate::path::Readings;
use crate::request::sole_value;
use crate::{KeyPart, NoAddress, Peer, Request, Rule, Rules};

/// Each part is a letter, its bytes, and their number. So no text can pose as another client's key.
/// Redis stores a digest of this, so the layout must not change.
pub(crate) type ClientKey = SmallVec<[u8; 32]>;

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
            && rule.route.as_ref().is_none_or(|route| self.path().any(|path| route.matches(path)))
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

    pub(crate) fn key(&self, rule: &Rule) -> Result<ClientKey, NoAddress> {
        let mut key = ClientKey::new();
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
                    push(&mut key, b'p', &self.path().canonical().collect::<SmallVec<[u8; 128]>>());
                    continue;
                }
            };
            match (text, self.subscriber(), self.request.peer) {
                (Some(text), ..) => push(&mut key, letter, text),
                (None, Some(IpAddr::V4(address)), _) => push(&mut key, b'a', &address.octets()),
                (None, Some(IpAddr::V6(address)), _) => push(&mut key, b'a', &address.octets()),
                (None, None, Peer::Named(name)) => push(&mut key, b'n', name.as_bytes()),
                (None, None, _) => return Err(NoAddress),
            }
        }
        Ok(key)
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
