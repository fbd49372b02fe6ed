//! The result of a replay, as it is printed in text or in JSON.

use std::fmt;
use std::net::IpAddr;

use serde::Serialize;

/// A client as the log identifies it: by IP address, or by host name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum Client {
    Address(IpAddr),
    Named(String),
}

/// The result for the whole log. The field names are the keys of the `--json` output.
#[derive(Serialize)]
pub struct Summary {
    pub requests: u64,
    pub allowed: u64,
    pub refused: u64,
    /// Lines that could not be parsed.
    pub unreadable: u64,
    pub first_unreadable_line: Option<u64>,
    /// Requests that were too far out of order to be sorted.
    pub late: u64,
    /// Requests that may have been counted against a proxy's address and not their client's.
    pub unattributed: u64,
    pub rules: Vec<RuleSummary>,
}

#[derive(Serialize)]
pub struct RuleSummary {
    pub name: String,
    /// Whether this is a shadow rule, which only counts what it would refuse.
    pub shadow: bool,
    /// Whether the rule's key has a header that logs do not record, so that the address was used.
    pub keyed_by_address_instead: bool,
    pub allowed: u64,
    pub refused: u64,
    /// How many different clients were refused at least once.
    pub clients_refused: usize,
    /// The clients with the most refusals, in descending order.
    pub most_refused: Vec<ClientSummary>,
}

#[derive(Serialize)]
pub struct ClientSummary {
    pub client: Client,
    pub refused: u64,
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { requests, allowed, refused, unreadable, late, .. } = self;
        writeln!(out, "{requests} requests: {allowed} allowed, {refused} refused")?;
        if let Some(line) = self.first_unreadable_line {
            writeln!(out, "Lines that could not be read: {unreadable}. The first is line {line}.")?;
        }
        if *late > 0 {
            writeln!(out, "Lines too far out of order, and replayed where they stood: {late}.")?;
        }
        if self.unattributed > 0 {
            let count = self.unattributed;
            writeln!(
                out,
                "Requests counted against what may be a proxy: {count}. Check trusted_proxies."
            )?;
        }
        self.rules.iter().try_for_each(|rule| write!(out, "\n{rule}"))
    }
}

impl fmt::Display for RuleSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, allowed, refused, clients_refused, .. } = self;
        let mode = if self.shadow { " (shadow)" } else { "" };
        writeln!(
            out,
            "{name}{mode}: {allowed} allowed, {refused} refused; clients refused: {clients_refused}"
        )?;
        if self.keyed_by_address_instead {
            writeln!(out, "  A log does not have this rule's header, so it was keyed by address.")?;
        }
        for ClientSummary { client, refused } in &self.most_refused {
            match client {
                Client::Address(address) => writeln!(out, "{refused:>10}  {address}")?,
                Client::Named(name) => writeln!(out, "{refused:>10}  {name}")?,
            }
        }
        Ok(())
    }
}
