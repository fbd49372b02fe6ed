//! Where the rules' counts are: in this process, or in Redis.

use std::sync::Arc;

use ratelimit::{AnyAlgorithm, Clock, Keyed, Outcome};
#[cfg(feature = "redis")]
use ratelimit_redis::{Limit, RedisLimiter};
use sha2::{Digest, Sha256};
use smallvec::SmallVec;

use crate::client::ClientKey;
use crate::table::Match;
use crate::{Rules, RulesError};

/// A longer key is kept as its digest, so that a client cannot choose how much memory it takes.
const MAX_KEY_LEN: usize = 64;

/// Each with the index of its rule.
pub(crate) type Outcomes = SmallVec<[(usize, Outcome); 1]>;

#[derive(Debug)]
pub(crate) enum Counts {
    Local(Local),
    #[cfg(feature = "redis")]
    Shared(Arc<Shared>),
}

#[derive(Debug)]
pub(crate) struct Local {
    pub(crate) clock: Clock,
    pub(crate) limiters: Vec<Arc<Keyed<Vec<u8>, AnyAlgorithm>>>,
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
    pub(crate) fn decide(&self, enforced: &[Match], shadows: &[Match]) -> Outcomes {
        let limit = |it: &'_ Match| &*self.limiters[it.rule];
        let alone = |it: &Match| (it.rule, Outcome::Decided(limit(it).check(&it.key[..])));
        let mut outcomes = Outcomes::new();
        if let [only] = enforced {
            outcomes.push(alone(only));
        } else {
            let decisions =
                ratelimit::check_all(enforced.iter().map(|it| (limit(it), &it.key[..])), 1);
            outcomes.extend(
                enforced.iter().map(|it| it.rule).zip(decisions.into_iter().map(Outcome::Decided)),
            );
        }
        if !shadows.is_empty() && all_allow(&outcomes) {
            outcomes.extend(shadows.iter().map(alone));
        }
        outcomes
    }
}

pub(crate) fn shorten(key: &mut ClientKey) {
    if key.len() > MAX_KEY_LEN {
        *key = ClientKey::from_slice(&Sha256::digest(&key[..]));
    }
}

fn all_allow(outcomes: &Outcomes) -> bool {
    outcomes.iter().all(|(_, outcome)| outcome.allowed())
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

    pub(crate) async fn decide(&self, enforced: &[Match], shadows: &[Match]) -> Outcomes {
        let limits: Vec<_> =
            enforced.iter().map(|it| (&*self.limits[it.rule], &it.key[..])).collect();
        let decided = self.redis.check_all(&limits, 1).await;
        let mut outcomes: Outcomes = enforced.iter().map(|it| it.rule).zip(decided).collect();
        if !shadows.is_empty() && all_allow(&outcomes) {
            let checks =
                shadows.iter().map(|it| self.redis.check(&self.limits[it.rule], &it.key[..]));
            let decided = futures_util::future::join_all(checks).await;
            outcomes.extend(shadows.iter().map(|it| it.rule).zip(decided));
        }
        outcomes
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
