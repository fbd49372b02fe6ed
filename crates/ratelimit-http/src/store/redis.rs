//! Counts that are kept in Redis, and shared by every process that has the same rules.

use std::sync::Arc;

use futures_util::future::join_all;
use ratelimit_redis::{Limit, RedisLimiter};

use crate::matches::{Match, RuleOutcomes, all_allow};
use crate::{Rules, RulesError};

#[derive(Debug)]
pub(crate) struct RedisStore {
    redis: RedisLimiter,
    /// One limit per rule, in the order of the rules.
    limits: Vec<Arc<Limit>>,
}

impl RedisStore {
    /// A store that has no rules yet.
    pub(crate) fn new(redis: RedisLimiter) -> Self {
        Self { redis, limits: Vec::new() }
    }

    /// A store for the `new` rules. A rule that has not changed keeps its `Limit`, which holds its
    /// cached refusals and the counts that it uses while Redis is down.
    pub(super) fn reloaded(
        &self,
        old: &Rules,
        new: &Rules,
        old_indices: &[Option<usize>],
    ) -> Result<Self, RulesError> {
        let config = |rules: &Rules, index: usize| {
            let rule = &rules.rules()[index];
            (rule.kind, rule.quota(), rule.on_store_error, rules.gateways)
        };
        let mut limits = Vec::new();
        for (index, limit) in new.limits()?.into_iter().enumerate() {
            let unchanged = old_indices[index].filter(|&it| config(old, it) == config(new, index));
            limits.push(match unchanged {
                Some(old_index) => Arc::clone(&self.limits[old_index]),
                None => Arc::new(limit),
            });
        }
        Ok(Self { redis: self.redis.clone(), limits })
    }

    /// Charges the request to all of the enforced rules or to none. If they allow it, each shadow
    /// rule is then checked separately.
    pub(crate) async fn check(&self, enforced: &[Match], shadows: &[Match]) -> RuleOutcomes {
        let limit = |it: &Match| &*self.limits[it.rule_index];
        let limits: Vec<_> = enforced.iter().map(|it| (limit(it), &it.key[..])).collect();
        let checked = enforced.iter().zip(self.redis.check_all(&limits, 1).await);
        let mut outcomes: RuleOutcomes =
            checked.map(|(it, outcome)| it.with_outcome(outcome)).collect();
        if !shadows.is_empty() && all_allow(&outcomes) {
            let check_one =
                async |it: &Match| it.with_outcome(self.redis.check(limit(it), &it.key[..]).await);
            outcomes.extend(join_all(shadows.iter().map(check_one)).await);
        }
        outcomes
    }

    /// How many calls to Redis have failed.
    pub(super) fn errors(&self) -> u64 {
        self.redis.store_errors()
    }
}
