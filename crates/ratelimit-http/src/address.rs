//! The client's address, behind any number of proxies.

use std::net::{IpAddr, Ipv6Addr};

use http::{HeaderMap, HeaderName};

use crate::{Network, Peer, Rules};

pub(crate) const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

#[derive(Debug, Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) address: Option<IpAddr>,
    pub(crate) is_from_proxy: bool,
    pub(crate) doubt: Option<Doubt>,
}

/// A sign that many clients are being taken for one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    UntrustedProxy,
    NoClientNamed,
}

impl Origin {
    pub(crate) fn of(peer: Peer<'_>, headers: &HeaderMap, rules: &Rules) -> Self {
        let (Peer::Address(address) | Peer::Proxy(address)) = peer else {
            return Self { address: None, is_from_proxy: false, doubt: None };
        };
        let (address, listed) = (address.to_canonical(), rules.trusted_proxies.as_deref());
        let is_from_proxy = listed.map_or(matches!(peer, Peer::Proxy(_)), |it| is_in(it, address));
        let (address, doubt) = match is_from_proxy {
            true => walk(address, headers, listed.unwrap_or_default()),
            false => {
                (address, headers.contains_key(FORWARDED_FOR).then_some(Doubt::UntrustedProxy))
            }
        };
        Self { address: Some(address), is_from_proxy, doubt }
    }
}

fn is_in(networks: &[Network], address: IpAddr) -> bool {
    networks.iter().any(|network| network.contains(address))
}

/// Each proxy adds its own peer on the right. All that is left of the first stranger may be forged.
fn walk(peer: IpAddr, headers: &HeaderMap, trusted: &[Network]) -> (IpAddr, Option<Doubt>) {
    let lines = headers.get_all(FORWARDED_FOR).into_iter().rev();
    let hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut client = (peer, Some(Doubt::NoClientNamed));
    for hop in hops.filter(|hop| !hop.trim_ascii().is_empty()) {
        let Some(address) = parse(hop) else { return (client.0, Some(Doubt::NoClientNamed)) };
        client = (address, None);
        if !is_in(trusted, address) {
            break;
        }
    }
    client
}

/// With or without a port, brackets, quotes or a zone.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim().trim_matches('"');
    let bare = |text: &str| text.split('%').next()?.parse::<IpAddr>().ok();
    let address = match hop.strip_prefix('[') {
        Some(rest) => bare(rest.split_once(']')?.0),
        None => bare(hop).or_else(|| bare(hop.rsplit_once(':')?.0)),
    };
    Some(address?.to_canonical())
}

/// One subscriber has a whole IPv6 network to choose from. A translated IPv4 client has not, and
/// shares its network with all the others.
pub(crate) fn subscriber(address: IpAddr, ipv6_prefix: u8) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => match address.segments() {
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => IpAddr::V4((address.to_bits() as u32).into()),
            _ => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << (128 - ipv6_prefix))).into(),
        },
    }
}
