//! Where the rules' counts are: in this process, or in Redis.

use std::sync::Arc;

use ratelimit::{AnyAlgorithm, Clock, Keyed, Outcome};
#[cfg(feature = "redis")]
use ratelimit_redis::{Limit, RedisLimiter};

use crate::client::ClientKey;
use crate::finding::{Findings, all_allow};
use crate::table::Match;
use crate::{Rules, RulesError};

#[derive(Debug)]
pub(crate) enum Counts {
    Local(Local),
    #[cfg(feature = "redis")]
    Shared(Arc<Shared>),
}

#[derive(Debug)]
pub(crate) struct Local {
    pub(crate) clock: Clock,
    pub(crate) limiters: Vec<Arc<Keyed<ClientKey, AnyAlgorithm>>>,
}

#[cfg(feature = "redis")]
#[derive(Debug)]
pub(crate) struct Shared {
    pub(crate) redis: RedisLimiter,
    pub(crate) limits: Vec<Arc<Limit>>,
}

impl Counts {
    /// `earlier` has, for each new rule, the index of the old one with its name.
    #[cfg_attr(not(feature = "redis"), expect(unused_variables))]
    pub(crate) fn succeeded_by(
        &self,
        old: &Rules,
        new: &Rules,
        earlier: &[Option<usize>],
    ) -> Result<Self, RulesError> {
        match self {
            Self::Local(local) => local.succeeded_by(new, earlier).map(Self::Local),
            #[cfg(feature = "redis")]
            Self::Shared(shared) => {
                Ok(Self::Shared(shared.succeeded_by(old, new, earlier)?.into()))
            }
        }
    }
}

impl Local {
    fn succeeded_by(&self, rules: &Rules, earlier: &[Option<usize>]) -> Result<Self, RulesError> {
        let mut limiters = Vec::new();
        for (rule, earlier) in rules.rules().iter().zip(earlier) {
            let algorithm = AnyAlgorithm::new(rule.kind, rule.quota())?;
            let limiter = match earlier {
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

    /// A shadow sees only the requests that the other rules let through.
    #[inline]
    pub(crate) fn decide(&self, enforced: &[Match], shadows: &[Match]) -> Findings {
        let limit = |it: &Match| &*self.limiters[it.rule];
        let alone = |it: &Match| it.finding(&Outcome::Decided(limit(it).check(&it.key)));
        let mut findings = match enforced {
            [only] => Findings::from([alone(only)]),
            _ => {
                let decisions =
                    ratelimit::check_all(enforced.iter().map(|it| (limit(it), &it.key)), 1);
                enforced
                    .iter()
                    .zip(decisions)
                    .map(|(it, decision)| it.finding(&Outcome::Decided(decision)))
                    .collect()
            }
        };
        if !shadows.is_empty() && all_allow(&findings) {
            findings.extend(shadows.iter().map(alone));
        }
        findings
    }
}

#[cfg(feature = "redis")]
impl Shared {
    /// An unchanged rule keeps its `Limit`, and so its remembered refusals and local counts.
    fn succeeded_by(
        &self,
        old: &Rules,
        new: &Rules,
        earlier: &[Option<usize>],
    ) -> Result<Self, RulesError> {
        let terms = |rules: &Rules, index: usize| {
            let rule = &rules.rules()[index];
            (rule.kind, rule.quota(), rule.on_store_error, rules.gateways)
        };
        let mut limits = Vec::new();
        for (index, limit) in new.limits()?.into_iter().enumerate() {
            limits.push(match earlier[index] {
                Some(was) if terms(old, was) == terms(new, index) => Arc::clone(&self.limits[was]),
                _ => Arc::new(limit),
            });
        }
        Ok(Self { redis: self.redis.clone(), limits })
    }

    pub(crate) async fn decide(&self, enforced: &[Match], shadows: &[Match]) -> Findings {
        let limits: Vec<_> =
            enforced.iter().map(|it| (&*self.limits[it.rule], &it.key[..])).collect();
        let outcomes = self.redis.check_all(&limits, 1).await;
        let mut findings: Findings =
            enforced.iter().zip(&outcomes).map(|(it, outcome)| it.finding(outcome)).collect();
        if !shadows.is_empty() && all_allow(&findings) {
            let alone = async |it: &Match| {
                it.finding(&self.redis.check(&self.limits[it.rule], &it.key[..]).await)
            };
            findings.extend(futures_util::future::join_all(shadows.iter().map(alone)).await);
        }
        findings
    }
}

#[cfg(feature = "redis")]
impl Rules {
    /// The rules as limits on Redis.
    ///
    /// # Errors
    /// If one is outside the range in which Redis is exact.
    pub fn limits(&self) -> Result<Vec<Limit>, RulesError> {
        let limit = |rule: &crate::Rule| {
            let limit =
                Limit::new(rule.name(), rule.kind, rule.quota()).map_err(|it| rule.error(it))?;
            Ok(limit.on_store_error(rule.on_store_error).gateways(self.gateways))
        };
        self.rules().iter().map(limit).collect()
    }
}
