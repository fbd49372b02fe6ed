//! Counts that are kept in this process's memory.

use std::sync::Arc;

use ratelimit::{AnyAlgorithm, Clock, Keyed, Outcome};

use crate::client::ClientKey;
use crate::matches::{Match, RuleOutcomes, all_allow};
use crate::{Rules, RulesError};

#[derive(Debug)]
pub(crate) struct MemoryStore {
    clock: Clock,
    /// One limiter per rule, in the order of the rules.
    limiters: Vec<Arc<Keyed<ClientKey, AnyAlgorithm>>>,
}

impl MemoryStore {
    /// A store that has no rules yet.
    pub(crate) fn new(clock: Clock) -> Self {
        Self { clock, limiters: Vec::new() }
    }

    /// A store for `rules`. A rule that has an index in `old_indices` keeps that old rule's limiter,
    /// which is switched to the new quota.
    pub(super) fn reloaded(
        &self,
        rules: &Rules,
        old_indices: &[Option<usize>],
    ) -> Result<Self, RulesError> {
        let mut limiters = Vec::new();
        for (rule, old_index) in rules.rules().iter().zip(old_indices) {
            let algorithm = AnyAlgorithm::new(rule.kind, rule.quota())?;
            let limiter = match old_index {
                Some(index) => Arc::clone(&self.limiters[*index]),
                None => Arc::new(Keyed::with_clock(algorithm, self.clock.clone())),
            };
            if limiter.algorithm() != algorithm {
                limiter.set_algorithm(algorithm);
            }
            limiters.push(limiter);
        }
        Ok(Self { clock: self.clock.clone(), limiters })
    }

    /// Charges the request to all of the enforced rules or to none. If they allow it, each shadow
    /// rule is then checked separately.
    ///
    /// The results are added to the empty list `outcomes`, which is too large to return cheaply.
    #[inline]
    pub(crate) fn check(&self, enforced: &[Match], shadows: &[Match], outcomes: &mut RuleOutcomes) {
        let limiter = |it: &Match| &*self.limiters[it.rule_index];
        let check_one = |it: &Match| it.with_outcome(Outcome::Decided(limiter(it).check(&it.key)));
        match enforced {
            [only] => outcomes.push(check_one(only)),
            _ => {
                let limits = enforced.iter().map(|it| (limiter(it), &it.key));
                let decided = enforced.iter().zip(ratelimit::check_all(limits, 1));
                outcomes.extend(
                    decided.map(|(it, decision)| it.with_outcome(Outcome::Decided(decision))),
                );
            }
        }
        if !shadows.is_empty() && all_allow(outcomes) {
            outcomes.extend(shadows.iter().map(check_one));
        }
    }
}
