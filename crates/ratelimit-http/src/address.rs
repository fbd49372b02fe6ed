//! Finds the client's IP address, from the connection or from `X-Forwarded-For`.

use std::net::{IpAddr, Ipv6Addr};

use http::{HeaderMap, HeaderName};

use crate::{Network, Peer, Rules};

const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// Where a request came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Origin {
    /// The client's address, or `None` if the peer's address is not known.
    pub(crate) address: Option<IpAddr>,
    /// Whether the peer is a trusted proxy, so that the headers which it sets can be believed.
    pub(crate) is_from_proxy: bool,
    pub(crate) warning: Option<ProxyWarning>,
}

/// A sign that the address is a proxy's, so that all the clients behind it share one limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProxyWarning {
    /// The request has `X-Forwarded-For`, but its peer is not a trusted proxy.
    UntrustedProxy,
    /// The peer is a trusted proxy, but `X-Forwarded-For` is missing or cannot be parsed.
    NoClientAddress,
}

impl Origin {
    pub(crate) fn of(peer: Peer<'_>, headers: &HeaderMap, rules: &Rules) -> Self {
        let (Peer::Address(address) | Peer::Proxy(address)) = peer else {
            return Self { address: None, is_from_proxy: false, warning: None };
        };
        let address = address.to_canonical();
        let trusted = rules.trusted_proxies.as_deref();
        let is_from_proxy = match trusted {
            Some(networks) => is_in(networks, address),
            None => matches!(peer, Peer::Proxy(_)),
        };
        if is_from_proxy {
            return Self::behind_proxy(address, headers, trusted.unwrap_or_default());
        }
        let warning = headers.contains_key(FORWARDED_FOR).then_some(ProxyWarning::UntrustedProxy);
        Self { address: Some(address), is_from_proxy, warning }
    }

    /// Takes the rightmost address in `X-Forwarded-For` that is not a trusted proxy.
    ///
    /// Each proxy appends the address of its own peer. Everything to the left of the first
    /// untrusted address was written by the client, and may be forged.
    fn behind_proxy(proxy: IpAddr, headers: &HeaderMap, trusted: &[Network]) -> Self {
        let lines = headers.get_all(FORWARDED_FOR).into_iter().rev();
        let hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = proxy;
        let mut warning = Some(ProxyWarning::NoClientAddress);
        for hop in hops.filter(|hop| !hop.trim_ascii().is_empty()) {
            let Some(address) = parse_hop(hop) else {
                warning = Some(ProxyWarning::NoClientAddress);
                break;
            };
            client = address;
            warning = None;
            if !is_in(trusted, address) {
                break;
            }
        }
        Self { address: Some(client), is_from_proxy: true, warning }
    }
}

fn is_in(networks: &[Network], address: IpAddr) -> bool {
    networks.iter().any(|network| network.contains(address))
}

/// Parses one entry of `X-Forwarded-For`, which may have a port, brackets, quotes or an IPv6 zone.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim().trim_matches('"');
    let without_zone = |text: &str| text.split('%').next()?.parse::<IpAddr>().ok();
    let address = match hop.strip_prefix('[') {
        Some(rest) => without_zone(rest.split_once(']')?.0),
        None => without_zone(hop).or_else(|| without_zone(hop.rsplit_once(':')?.0)),
    };
    Some(address?.to_canonical())
}

/// The address that a client is counted under: an IPv4 address whole, or the first `ipv6_prefix`
/// bits of an IPv6 address, because one subscriber is given a whole IPv6 network to choose from.
///
/// NAT64 (RFC 6052) puts all IPv4 clients in the one network `64:ff9b::/96`, so those are counted
/// under the IPv4 address in their last 32 bits.
pub(crate) fn mask(address: IpAddr, ipv6_prefix: u8) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => match address.segments() {
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => IpAddr::V4((address.to_bits() as u32).into()),
            _ => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << (128 - ipv6_prefix))).into(),
        },
    }
}
