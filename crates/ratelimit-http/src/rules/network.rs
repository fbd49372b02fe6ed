//! A range of IP addresses in CIDR notation.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net};

use crate::RulesError;

/// A network such as `"10.0.0.0/8"` or `"2001:db8::/32"`, or a single IP address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Network(IpNet);

impl Network {
    /// Whether `address` is in this network. An IPv4-mapped IPv6 address, such as
    /// `::ffff:10.0.0.1`, counts as its IPv4 address.
    pub fn contains(self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }
}

impl FromStr for Network {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let text = text.trim();
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        let network = network.map_err(|error| {
            RulesError::new(format!("{text:?} is not a network: write one like \"10.0.0.0/8\""))
                .caused_by(error)
        })?;
        Ok(Self(as_ipv4(network).map_or(network, IpNet::V4)))
    }
}

impl fmt::Display for Network {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// Converts an IPv4-mapped IPv6 network, such as `::ffff:10.0.0.0/104`, to its IPv4 form.
fn as_ipv4(network: IpNet) -> Option<Ipv4Net> {
    let IpNet::V6(network) = network else { return None };
    Ipv4Net::new(network.addr().to_ipv4_mapped()?, network.prefix_len().checked_sub(96)?).ok()
}
