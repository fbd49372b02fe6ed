//! Redis Cluster's hash slots: which slot a key is in, and which node serves each slot.

use redis::{Value, from_redis_value_ref as parse};

/// The number of hash slots in every Redis Cluster.
pub(crate) const SLOTS: usize = 16_384;

/// A node's address, as the cluster announces it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Address {
    /// The cluster announces an unknown host as `""` or `"?"`. We then use `asked_host`, the host of
    /// the node that gave us this address.
    fn new(host: &str, port: u16, asked_host: &str) -> Self {
        Self { host: if matches!(host, "" | "?") { asked_host } else { host }.into(), port }
    }

    /// Parses the text that follows `MOVED` or `ASK`, such as `3999 10.0.0.2:6381`.
    pub(crate) fn from_redirect(details: &str, asked_host: &str) -> Option<Self> {
        let (host, port) = details.split_once(' ')?.1.rsplit_once(':')?;
        Some(Self::new(host, port.parse().ok()?, asked_host))
    }
}

/// The slots from `first` to `last` inclusive, and the nodes that hold them.
#[derive(Debug)]
pub(crate) struct SlotRange {
    pub(crate) first: usize,
    pub(crate) last: usize,
    pub(crate) primary: Address,
    pub(crate) replicas: Vec<Address>,
}

/// Parses the reply to `CLUSTER SLOTS`. Returns `None` if it is malformed.
pub(crate) fn ranges(answer: &Value, asked_host: &str) -> Option<Vec<SlotRange>> {
    let address = |node: &Value| {
        let [host, port, ..] = node.as_sequence()? else { return None };
        let host: Option<String> = parse(host).ok()?;
        Some(Address::new(&host.unwrap_or_default(), parse(port).ok()?, asked_host))
    };
    let range = |range: &Value| {
        let [first, last, primary, replicas @ ..] = range.as_sequence()? else { return None };
        Some(SlotRange {
            first: parse(first).ok()?,
            last: parse(last).ok()?,
            primary: address(primary)?,
            replicas: replicas.iter().filter_map(address).collect(),
        })
    };
    answer.as_sequence()?.iter().map(range).collect()
}

/// The key's hash slot: its CRC16 modulo the number of slots. If the key has text between its first
/// `{` and the next `}`, only that hash tag is hashed.
pub(crate) fn slot_of(key: &[u8]) -> usize {
    let tag = key.splitn(2, |&byte| byte == b'{').nth(1).and_then(|rest| {
        let end = rest.iter().position(|&byte| byte == b'}')?;
        (end > 0).then(|| &rest[..end])
    });
    usize::from(crc16::State::<crc16::XMODEM>::calculate(tag.unwrap_or(key))) % SLOTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_follows_the_first_braces() {
        assert_eq!(slot_of(b"123456789"), 0x31c3);
        assert_eq!(slot_of(b"a{123456789}b{c}"), 0x31c3);
        assert_ne!(slot_of(b"a{}{123456789}"), 0x31c3);
    }

    #[test]
    fn a_redirect_may_name_any_host_or_none() {
        let host =
            |details| Address::from_redirect(details, "asked_host").map(|address| address.host);
        assert_eq!(host("7 ::1:6380").unwrap(), "::1");
        assert_eq!(host("7 :6380").unwrap(), "asked_host");
        assert_eq!(host("7"), None);
    }
}
