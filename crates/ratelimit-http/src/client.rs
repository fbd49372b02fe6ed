//! Decides whether a rule applies to a request, and builds the key that the rule counts it under.

use std::cell::OnceCell;
use std::net::IpAddr;

use sha2::{Digest, Sha256};
use smallvec::SmallVec;

use crate::address::{self, Origin};
use crate::path::ParsedPath;
use crate::request::sole_value;
use crate::{KeyPart, NoAddress, Peer, Request, Route, Rule, Rules};

/// The key that a rule counts a client under.
///
/// Each part of the key is encoded as a one-letter tag, the part's bytes, and their length as a
/// little-endian `u32`. Because of the length, no header value can imitate another client's key.
/// The names of Redis keys contain a digest of these bytes, so the encoding must not change.
pub(crate) type ClientKey = SmallVec<[u8; MAX_KEY_LEN]>;

/// A longer key is replaced by its SHA-256, so that a client cannot choose how much memory it takes.
const MAX_KEY_LEN: usize = 32;

/// The client behind one request. Its address, path and tier are each worked out at most once,
/// however many rules need them.
pub(crate) struct Client<'a> {
    request: &'a Request<'a>,
    rules: &'a Rules,
    pub(crate) origin: Origin,
    path: OnceCell<ParsedPath<'a>>,
    tier: OnceCell<Option<&'a str>>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(request: &'a Request<'a>, rules: &'a Rules) -> Self {
        let origin = Origin::of(request.peer, request.headers, rules);
        Self { request, rules, origin, path: OnceCell::new(), tier: OnceCell::new() }
    }

    /// The client's address, with an IPv6 address cut to the rules' `ipv6_prefix`.
    pub(crate) fn masked_address(&self) -> Option<IpAddr> {
        self.origin.address.map(|address| address::mask(address, self.rules.ipv6_prefix))
    }

    /// Whether the request has the method, route, tier and network that `rule` selects.
    pub(crate) fn matches(&self, rule: &Rule) -> Result<bool, NoAddress> {
        let is_tier =
            |wanted: &String| self.tier().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let applies = rule.covers_method(self.request.method)
            && rule.route.as_ref().is_none_or(|route| route.matches(self.path()))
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

    /// Writes this client's key for `rule` into the empty `key`. If the request lacks a user or a
    /// header that the key needs, the client's address takes its place.
    pub(crate) fn write_key(&self, rule: &Rule, key: &mut ClientKey) -> Result<(), NoAddress> {
        for part in &rule.key {
            let (tag, text) = match part {
                KeyPart::Ip => (b'a', None),
                // With the rule's name in the key, global rules land on different Redis Cluster shards.
                KeyPart::Global => (b'g', Some(rule.name().as_bytes())),
                KeyPart::User => {
                    (b'u', self.request.user.filter(|it| !it.is_empty()).map(str::as_bytes))
                }
                KeyPart::Header(name) => (b'h', sole_value(self.request.headers, name)),
                KeyPart::Path => {
                    // A route without parameters has one path, however the request spelled it.
                    let path = rule.route.as_ref().and_then(Route::only_path);
                    push_part(key, b'p', &path.unwrap_or_else(|| self.path().normalized()));
                    continue;
                }
            };
            match (text, self.masked_address(), self.request.peer) {
                (Some(text), ..) => push_part(key, tag, text),
                (None, Some(IpAddr::V4(address)), _) => push_part(key, b'a', &address.octets()),
                (None, Some(IpAddr::V6(address)), _) => push_part(key, b'a', &address.octets()),
                (None, None, Peer::Named(name)) => push_part(key, b'n', name.as_bytes()),
                (None, None, _) => return Err(NoAddress),
            }
        }
        if key.len() > MAX_KEY_LEN {
            *key = ClientKey::from_slice(&Sha256::digest(&key[..]));
        }
        Ok(())
    }

    fn path(&self) -> &ParsedPath<'a> {
        self.path.get_or_init(|| ParsedPath::of(self.request.target))
    }

    fn tier(&self) -> Option<&'a str> {
        let Origin { address, is_from_proxy, .. } = self.origin;
        let from_rules = || self.rules.tiers.of(self.request.headers, address, is_from_proxy);
        *self.tier.get_or_init(|| self.request.tier.or_else(from_rules))
    }
}

/// Appends one part, in the encoding that [`ClientKey`] describes.
#[inline]
fn push_part(key: &mut ClientKey, tag: u8, bytes: &[u8]) {
    key.push(tag);
    key.extend_from_slice(bytes);
    key.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
}
