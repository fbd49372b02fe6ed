//! What each rule would have refused, and for whom.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::net::IpAddr;

use ratelimit_http::{Tally, Verdict};
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
enum Client {
    Address(IpAddr),
    Named(String),
}

#[derive(Debug, Default)]
pub struct Report {
    pub requests: u64,
    pub unreadable: u64,
    pub late: u64,
    pub unattributed: u64,
    pub tallies: Vec<Tally>,
    allowed: u64,
    first_unreadable_line: Option<u64>,
    /// By rule.
    refusals: HashMap<String, HashMap<Client, u64>>,
    /// Rules on a header that logs do not have.
    keyed_by_address: Vec<String>,
}

#[derive(Serialize)]
pub struct Summary {
    requests: u64,
    allowed: u64,
    refused: u64,
    unreadable: u64,
    first_unreadable_line: Option<u64>,
    late: u64,
    unattributed: u64,
    rules: Vec<RuleSummary>,
}

#[derive(Serialize)]
struct RuleSummary {
    name: String,
    shadow: bool,
    keyed_by_address_instead: bool,
    allowed: u64,
    refused: u64,
    clients_refused: usize,
    most_refused: Vec<ClientSummary>,
}

#[derive(Serialize)]
struct ClientSummary {
    client: Client,
    refused: u64,
}

impl Report {
    pub fn new(keyed_by_address: Vec<String>) -> Self {
        Self { keyed_by_address, ..Self::default() }
    }

    pub fn count_unreadable(&mut self, line: u64) {
        self.unreadable += 1;
        self.first_unreadable_line.get_or_insert(line);
    }

    pub fn count(&mut self, verdict: &Verdict, host: &str) {
        self.requests += 1;
        self.allowed += u64::from(verdict.allowed());
        for rule in verdict.objections() {
            let client =
                verdict.client().map_or_else(|| Client::Named(host.into()), Client::Address);
            *self.refusals.entry(rule.name().into()).or_default().entry(client).or_default() += 1;
        }
    }

    pub fn summary(mut self, top: usize) -> Summary {
        let summarise = |tally: Tally| {
            let mut clients = Vec::from_iter(self.refusals.remove(&tally.rule).unwrap_or_default());
            clients.sort_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
            let clients =
                clients.into_iter().map(|(client, refused)| ClientSummary { client, refused });
            RuleSummary {
                keyed_by_address_instead: self.keyed_by_address.contains(&tally.rule),
                name: tally.rule,
                shadow: tally.is_shadow,
                allowed: tally.allowed,
                refused: tally.refused,
                clients_refused: clients.len(),
                most_refused: clients.take(top).collect(),
            }
        };
        Summary {
            rules: self.tallies.into_iter().map(summarise).collect(),
            requests: self.requests,
            allowed: self.allowed,
            refused: self.requests - self.allowed,
            unreadable: self.unreadable,
            first_unreadable_line: self.first_unreadable_line,
            late: self.late,
            unattributed: self.unattributed,
        }
    }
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
