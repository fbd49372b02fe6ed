//! A cluster's slots, and who serves them.

use redis::{Value, from_redis_value_ref as parse};

pub(crate) const SLOTS: usize = 16_384;

/// A node as the cluster names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Address {
    /// A node that does not know a host's name leaves it out, and means the one that we asked.
    fn new(host: &str, port: u16, asked: &str) -> Self {
        Self { host: if matches!(host, "" | "?") { asked } else { host }.into(), port }
    }

    /// From the `3999 10.0.0.2:6381` that follows `MOVED` or `ASK`.
    pub(crate) fn of_redirect(details: &str, asked: &str) -> Option<Self> {
        let (host, port) = details.split_once(' ')?.1.rsplit_once(':')?;
        Some(Self::new(host, port.parse().ok()?, asked))
    }
}

#[derive(Debug)]
pub(crate) struct Range {
    pub(crate) first: usize,
    pub(crate) last: usize,
    pub(crate) primary: Address,
    pub(crate) replicas: Vec<Address>,
}

/// Reads the answer to `CLUSTER SLOTS`.
pub(crate) fn ranges(answer: &Value, asked: &str) -> Option<Vec<Range>> {
    let address = |node: &Value| {
        let [host, port, ..] = node.as_sequence()? else { return None };
        let host: Option<String> = parse(host).ok()?;
        Some(Address::new(&host.unwrap_or_default(), parse(port).ok()?, asked))
    };
    let range = |range: &Value| {
        let [first, last, primary, replicas @ ..] = range.as_sequence()? else { return None };
        Some(Range {
            first: parse(first).ok()?,
            last: parse(last).ok()?,
            primary: address(primary)?,
            replicas: replicas.iter().filter_map(address).collect(),
        })
    };
    answer.as_sequence()?.iter().map(range).collect()
}

/// Only what is inside a key's first braces counts, if there is anything.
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
        let host = |details| Address::of_redirect(details, "asked").map(|address| address.host);
        assert_eq!(host("7 ::1:6380").unwrap(), "::1");
        assert_eq!(host("7 :6380").unwrap(), "asked");
        assert_eq!(host("7"), None);
    }
}
