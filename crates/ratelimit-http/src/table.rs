//! A set of rules in force.

use std::sync::Arc;

use ratelimit::Outcome;
use smallvec::SmallVec;

use crate::client::{Client, ClientKey};
use crate::counts::Counts;
use crate::finding::Finding;
use crate::headers::Labels;
use crate::statistics::Counters;
use crate::{NoAddress, Rule, Rules, RulesError};

/// Each list is in the order of the rules.
#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) rules: Rules,
    pub(crate) counts: Counts,
    pub(crate) counters: Vec<Arc<Counters>>,
    pub(crate) labels: Vec<Labels>,
    /// The order of asking. Shadows are last, and before them the counts that all clients share, so
    /// that a throttled client does not touch those. Rules with one key are together, for one call.
    order: Vec<usize>,
}

/// A rule that applies to a request.
#[derive(Debug)]
pub(crate) struct Match {
    pub(crate) rule: usize,
    pub(crate) key: ClientKey,
    is_shadow: bool,
}

impl Match {
    #[inline(always)]
    pub(crate) fn finding(&self, outcome: &Outcome) -> Finding {
        Finding::new(self.rule, self.is_shadow, outcome)
    }
}

/// Those that can refuse, and the shadows.
#[inline]
pub(crate) fn split(matches: &[Match]) -> (&[Match], &[Match]) {
    matches.split_at(matches.iter().take_while(|it| !it.is_shadow).count())
}

pub(crate) type Matches = SmallVec<[Match; 4]>;

impl Table {
    pub(crate) fn empty(counts: Counts) -> Self {
        let rules = Rules::new([]).expect("no rules have no mistakes");
        Self { rules, counts, counters: Vec::new(), labels: Vec::new(), order: Vec::new() }
    }

    /// A rule takes over the counts of the one that had its name.
    pub(crate) fn succeeded_by(&self, rules: Rules) -> Result<Self, RulesError> {
        let list = rules.rules();
        let earlier =
            |rule: &Rule| self.rules.rules().iter().position(|it| it.name() == rule.name());
        let earlier: Vec<_> = list.iter().map(earlier).collect();
        let counts = self.counts.succeeded_by(&self.rules, &rules, &earlier)?;
        let counters = |earlier: &Option<usize>| earlier.map(|it| Arc::clone(&self.counters[it]));
        let mut order: Vec<_> = (0..list.len()).collect();
        order.sort_by_cached_key(|&index| {
            let rule = &list[index];
            (rule.is_shadow, rule.is_global(), list.iter().position(|it| it.key == rule.key))
        });
        Ok(Self {
            counts,
            counters: earlier.iter().map(|it| counters(it).unwrap_or_default()).collect(),
            labels: list.iter().map(Labels::of).collect(),
            order,
            rules,
        })
    }

    pub(crate) fn rule(&self, index: usize) -> &Rule {
        &self.rules.rules[index]
    }

    /// Fills the caller's list, since one that has just been written is slow to copy.
    #[inline]
    pub(crate) fn find_matches(
        &self,
        client: &Client<'_>,
        matches: &mut Matches,
    ) -> Result<(), NoAddress> {
        for (index, rule) in self.order.iter().map(|&index| (index, self.rule(index))) {
            if client.is_under(rule)? {
                matches.push(Match {
                    rule: index,
                    key: ClientKey::new(),
                    is_shadow: rule.is_shadow,
                });
                let key = &mut matches.last_mut().expect("one was pushed").key;
                client.write_key(rule, key)?;
            }
        }
        Ok(())
    }
}
