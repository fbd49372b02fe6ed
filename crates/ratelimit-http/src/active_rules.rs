//! The rules that a limiter is applying now, with the state that belongs to each.

use std::sync::Arc;

use crate::client::{Client, ClientKey};
use crate::headers::RuleHeaderText;
use crate::matches::{Match, Matches};
use crate::statistics::RuleCounters;
use crate::store::Store;
use crate::{NoAddress, Rule, Rules, RulesError};

/// One version of the rules. A reload builds a new one, and a request in progress keeps the version
/// that it started with.
#[derive(Debug)]
pub(crate) struct ActiveRules {
    pub(crate) rules: Rules,
    pub(crate) store: Store,
    /// The statistics of each rule, in the order of the rules.
    pub(crate) counters: Vec<Arc<RuleCounters>>,
    /// The fixed parts of each rule's response headers, in the order of the rules.
    pub(crate) header_texts: Vec<RuleHeaderText>,
    /// The rules' indices, in the order in which they are checked. See [`check_order`].
    check_order: Vec<usize>,
}

impl ActiveRules {
    /// The first version, on a store that has no rules yet.
    pub(crate) fn new(rules: Rules, store: Store) -> Result<Self, RulesError> {
        let empty = Self {
            rules: Rules::new([])?,
            store,
            counters: Vec::new(),
            header_texts: Vec::new(),
            check_order: Vec::new(),
        };
        empty.reloaded(rules)
    }

    /// The next version. Each rule takes over the counts and statistics of the old rule that has
    /// the same name.
    pub(crate) fn reloaded(&self, rules: Rules) -> Result<Self, RulesError> {
        let old_index =
            |rule: &Rule| self.rules.rules().iter().position(|old| old.name() == rule.name());
        let old_indices: Vec<_> = rules.rules().iter().map(old_index).collect();
        let counters = old_indices.iter().map(|old_index| match old_index {
            Some(index) => Arc::clone(&self.counters[*index]),
            None => Arc::default(),
        });
        Ok(Self {
            store: self.store.reloaded(&self.rules, &rules, &old_indices)?,
            counters: counters.collect(),
            header_texts: rules.rules().iter().map(RuleHeaderText::of).collect(),
            check_order: check_order(rules.rules()),
            rules,
        })
    }

    pub(crate) fn rule(&self, index: usize) -> &Rule {
        &self.rules.rules()[index]
    }

    /// Adds each rule that applies to the client's request to `matches`.
    ///
    /// The list and its keys are written in place and not returned, because a value that has just
    /// been written in small pieces is slow to copy.
    #[inline]
    pub(crate) fn find_matches(
        &self,
        client: &Client<'_>,
        matches: &mut Matches,
    ) -> Result<(), NoAddress> {
        for &rule_index in &self.check_order {
            let rule = self.rule(rule_index);
            if client.matches(rule)? {
                let key = ClientKey::new();
                matches.push(Match { rule_index, is_shadow: rule.is_shadow, key });
                client.write_key(rule, &mut matches.last_mut().expect("one was pushed").key)?;
            }
        }
        Ok(())
    }
}

/// Sorts the rules' indices: per-client rules, then global rules, then shadow rules.
///
/// A client that is over its own limit then never touches a count that all clients share. Rules
/// with the same key are put next to each other, so that one call to Redis can check them all.
fn check_order(rules: &[Rule]) -> Vec<usize> {
    let mut order: Vec<_> = (0..rules.len()).collect();
    order.sort_by_cached_key(|&index| {
        let rule = &rules[index];
        let first_with_same_key = rules.iter().position(|other| other.key == rule.key);
        (rule.is_shadow, rule.is_global(), first_with_same_key)
    });
    order
}
