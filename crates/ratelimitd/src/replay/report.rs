//! Counts, during a replay, how many requests each rule refuses and from which clients.

use std::cmp::Reverse;
use std::collections::HashMap;

use ratelimit_http::{RuleStatistics, Statistics, Verdict};

use super::summary::{Client, ClientSummary, RuleSummary, Summary};

#[derive(Debug, Default)]
pub struct Report {
    pub requests: u64,
    /// Lines that could not be parsed.
    pub unreadable: u64,
    /// Requests that were too far out of order to be sorted.
    pub late: u64,
    /// The limiter's own counters, which are filled in when the replay ends.
    pub statistics: Statistics,
    allowed: u64,
    first_unreadable_line: Option<u64>,
    /// For each rule's name, how many times it refused each client.
    refusals: HashMap<String, HashMap<Client, u64>>,
    /// The names of the rules that count by address because logs do not record their key's header.
    keyed_by_address: Vec<String>,
}

impl Report {
    pub fn new(keyed_by_address: Vec<String>) -> Self {
        Self { keyed_by_address, ..Self::default() }
    }

    pub fn count_unreadable(&mut self, line_number: u64) {
        self.unreadable += 1;
        self.first_unreadable_line.get_or_insert(line_number);
    }

    /// Counts one request. `host` is the log's name for the client, used if it has no address.
    pub fn count(&mut self, verdict: &Verdict, host: &str) {
        self.requests += 1;
        self.allowed += u64::from(verdict.allowed());
        for rule in verdict.refusing_rules() {
            let client =
                verdict.client().map_or_else(|| Client::Named(host.into()), Client::Address);
            *self.refusals.entry(rule.name().into()).or_default().entry(client).or_default() += 1;
        }
    }

    /// The final result, with each rule's `top` most refused clients.
    pub fn summary(&self, top: usize) -> Summary {
        Summary {
            requests: self.requests,
            allowed: self.allowed,
            refused: self.requests - self.allowed,
            unreadable: self.unreadable,
            first_unreadable_line: self.first_unreadable_line,
            late: self.late,
            unattributed: self.statistics.unattributed,
            rules: self.statistics.rules.iter().map(|rule| self.rule_summary(rule, top)).collect(),
        }
    }

    fn rule_summary(&self, statistics: &RuleStatistics, top: usize) -> RuleSummary {
        let mut clients: Vec<_> =
            self.refusals.get(&statistics.rule).into_iter().flatten().collect();
        clients.sort_by_key(|&(client, refused)| (Reverse(refused), client));
        let most_refused = clients
            .iter()
            .take(top)
            .map(|&(client, &refused)| ClientSummary { client: client.clone(), refused });
        RuleSummary {
            name: statistics.rule.clone(),
            shadow: statistics.is_shadow,
            keyed_by_address_instead: self.keyed_by_address.contains(&statistics.rule),
            allowed: statistics.allowed,
            refused: statistics.refused,
            clients_refused: clients.len(),
            most_refused: most_refused.collect(),
        }
    }
}
