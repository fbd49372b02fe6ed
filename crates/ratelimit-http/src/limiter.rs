//! Checks requests against the current rules, and replaces those rules on a reload.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arc_swap::ArcSwap;
use checked_sync::{Mutex, lock};
use futures_util::future::BoxFuture;
use ratelimit::Clock;

use crate::active_rules::ActiveRules;
use crate::client::Client;
use crate::log::ThrottledLog;
use crate::matches::{Matches, RuleOutcome, RuleOutcomes, all_allow, split_enforced};
#[cfg(feature = "redis")]
use crate::store::RedisStore;
use crate::store::{MemoryStore, Store};
use crate::{Network, NoAddress, Request, Rules, RulesError, RulesSource, Statistics, Verdict};

/// Checks requests against a set of [`Rules`], which can be replaced while it runs.
///
/// Clones share the same rules, counts and statistics. When the counts are kept in memory, each
/// rule tracks at most [`ratelimit::DEFAULT_MAX_KEYS`] clients separately.
#[derive(Debug, Clone)]
pub struct RuleLimiter(Arc<LimiterState>);

#[derive(Debug)]
struct LimiterState {
    /// Requests load this without a lock, and a reload swaps in a new version.
    active: ArcSwap<ActiveRules>,
    /// This lock is held for the whole of a reload, so that two reloads cannot interleave.
    proxies: Mutex<TrustedProxies>,
    clock: Clock,
    log: ThrottledLog,
    // These three are described in `Statistics`.
    unattributed: AtomicU64,
    reloads: AtomicU64,
    reload_errors: AtomicU64,
}

/// The two places where trusted proxies can be set. The rules take precedence.
#[derive(Debug, Clone)]
struct TrustedProxies {
    from_rules: Option<Vec<Network>>,
    /// Set by `RateLimitLayer::trusted_proxies`, and kept across reloads.
    from_layer: Option<Vec<Network>>,
}

/// A check that has been started. Counts in memory give a verdict at once, which saves the layer
/// from allocating a future for the request.
pub(crate) enum Check {
    Done(Verdict),
    /// The verdict needs a call to Redis.
    #[cfg_attr(not(feature = "redis"), expect(dead_code))]
    Pending(BoxFuture<'static, Verdict>),
}

impl Check {
    pub(crate) async fn verdict(self) -> Verdict {
        match self {
            Self::Done(verdict) => verdict,
            Self::Pending(future) => future.await,
        }
    }
}

impl RuleLimiter {
    /// A limiter that keeps its counts in this process's memory.
    pub fn new(rules: Rules) -> Self {
        Self::with_clock(rules, Clock::system())
    }

    /// Like [`new`](Self::new), but reads the time from `clock`, such as a
    /// [`ManualClock`](crate::ManualClock) in a test.
    pub fn with_clock(rules: Rules, clock: impl Into<Clock>) -> Self {
        let clock = clock.into();
        let store = Store::Memory(MemoryStore::new(clock.clone()));
        Self::with_store(rules, store, clock).expect("any valid rules can be counted in memory")
    }

    /// A limiter that keeps its counts in Redis. Rules that have the same name share their counts,
    /// in whichever process they are.
    ///
    /// ```no_run
    /// use ratelimit_http::{Link, RedisLimiter, RuleLimiter, Rules};
    ///
    /// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
    /// let redis = RedisLimiter::new(Link::new("redis://127.0.0.1:6379")?);
    /// let limiter = RuleLimiter::on_redis(Rules::read("rules.toml")?, redis)?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// If Redis cannot count a rule's quota exactly. See [`LimitError`](crate::LimitError).
    #[cfg(feature = "redis")]
    pub fn on_redis(rules: Rules, redis: crate::RedisLimiter) -> Result<Self, RulesError> {
        Self::with_store(rules, Store::Redis(Arc::new(RedisStore::new(redis))), Clock::system())
    }

    fn with_store(rules: Rules, store: Store, clock: Clock) -> Result<Self, RulesError> {
        let proxies =
            TrustedProxies { from_rules: rules.trusted_proxies.clone(), from_layer: None };
        Ok(Self(Arc::new(LimiterState {
            active: ArcSwap::from_pointee(ActiveRules::new(rules, store)?),
            proxies: Mutex::new(proxies),
            log: ThrottledLog::new(clock.clone()),
            clock,
            unattributed: AtomicU64::new(0),
            reloads: AtomicU64::new(0),
            reload_errors: AtomicU64::new(0),
        })))
    }

    /// Checks a request against every rule that applies to it. If any of them refuses the request,
    /// none is charged.
    ///
    /// # Errors
    /// If a rule needs the client's address, and the request's peer is unknown.
    pub async fn check(&self, request: &Request<'_>) -> Result<Verdict, NoAddress> {
        Ok(self.start_check(request)?.verdict().await)
    }

    /// Calls `read` with the current rules, and returns its result.
    pub fn with_rules<R>(&self, read: impl FnOnce(&Rules) -> R) -> R {
        read(&self.0.active.load().rules)
    }

    /// Replaces the rules. The quota that a client has used carries over to the new rule that has
    /// the same name and algorithm, and counts against that rule's limit.
    ///
    /// # Errors
    /// If the counts are in Redis, and it cannot count a rule's quota exactly. The old rules stay.
    pub fn set_rules(&self, rules: Rules) -> Result<(), RulesError> {
        let mut proxies = lock(&self.0.proxies);
        let changed =
            TrustedProxies { from_rules: rules.trusted_proxies.clone(), ..proxies.clone() };
        self.0.activate(rules, &changed)?;
        *proxies = changed;
        Ok(())
    }

    /// Sets the proxies to trust whenever the rules do not list any.
    pub(crate) fn trust_proxies(&self, networks: Vec<Network>) -> Result<(), RulesError> {
        let mut proxies = lock(&self.0.proxies);
        proxies.from_layer = Some(networks);
        self.0.activate(self.with_rules(Rules::clone), &proxies)
    }

    /// Reloads the rules each time that `source` changes. This runs forever, so spawn it as a task.
    ///
    /// If the new rules are not valid, the error is logged and the old rules stay.
    pub async fn follow(self, source: RulesSource) {
        self.follow_with(source, str::parse).await;
    }

    /// Like [`follow`](Self::follow), but with your own parser, which can add rules or checks.
    pub async fn follow_with(
        self,
        mut source: RulesSource,
        parse: fn(&str) -> Result<Rules, RulesError>,
    ) {
        loop {
            let text = source.next_change().await;
            let limiter = self.clone();
            // Parsing a large file and converting a million counts would block an async worker.
            let reload = move || limiter.set_rules(parse(&text?)?);
            match tokio::task::spawn_blocking(reload).await {
                Ok(Ok(())) => {
                    self.0.reloads.fetch_add(1, Relaxed);
                    tracing::info!(%source, "the rules are loaded");
                }
                Ok(Err(error)) => {
                    self.0.reload_errors.fetch_add(1, Relaxed);
                    tracing::error!(%source, %error, "the new rules are broken, so the old ones stay");
                }
                // The runtime is shutting down, or `parse` panicked.
                Err(_) => return,
            }
        }
    }

    /// A snapshot of the limiter's counters.
    pub fn statistics(&self) -> Statistics {
        let active = self.0.active.load();
        let rules = active.rules.rules().iter().zip(&active.counters);
        Statistics {
            rules: rules.map(|(rule, counters)| counters.snapshot(rule)).collect(),
            store_errors: active.store.errors(),
            unattributed: self.0.unattributed.load(Relaxed),
            reloads: self.0.reloads.load(Relaxed),
            reload_errors: self.0.reload_errors.load(Relaxed),
        }
    }

    /// Does all of a check that needs the request, so that what remains does not borrow it.
    #[inline]
    pub(crate) fn start_check(&self, request: &Request<'_>) -> Result<Check, NoAddress> {
        let rules = self.0.active.load_full();
        let checked_at = self.0.clock.now();
        let mut matches = Matches::new();
        let client = self.0.match_request(request, &rules, &mut matches)?;
        let mut outcomes = RuleOutcomes::new();
        match &rules.store {
            _ if matches.is_empty() => {}
            Store::Memory(store) => {
                let (enforced, shadows) = split_enforced(&matches);
                store.check(enforced, shadows, &mut outcomes);
            }
            #[cfg(feature = "redis")]
            Store::Redis(store) => {
                let state = Arc::clone(&self.0);
                let store = Arc::clone(store);
                return Ok(Check::Pending(Box::pin(async move {
                    let (enforced, shadows) = split_enforced(&matches);
                    let outcomes = store.check(enforced, shadows).await;
                    state.record(&rules, &outcomes, client);
                    Verdict { rules, outcomes, client, checked_at }
                })));
            }
        }
        self.0.record(&rules, &outcomes, client);
        Ok(Check::Done(Verdict { rules, outcomes, client, checked_at }))
    }
}

impl LimiterState {
    /// Makes `rules` the current rules. The caller holds the lock on `self.proxies`.
    fn activate(&self, mut rules: Rules, proxies: &TrustedProxies) -> Result<(), RulesError> {
        rules.trusted_proxies = proxies.from_rules.clone().or_else(|| proxies.from_layer.clone());
        self.active.store(Arc::new(self.active.load().reloaded(rules)?));
        Ok(())
    }

    /// Adds the rules that apply to the request to `matches`, and returns the client's address.
    #[inline]
    fn match_request(
        &self,
        request: &Request<'_>,
        active: &ActiveRules,
        matches: &mut Matches,
    ) -> Result<Option<IpAddr>, NoAddress> {
        let client = Client::new(request, &active.rules);
        active.find_matches(&client, matches).inspect_err(|error| self.log.no_address(error))?;
        if let Some(warning) = client.origin.warning {
            self.unattributed.fetch_add(1, Relaxed);
            self.log.proxy_warning(warning, client.origin.address);
        }
        Ok(client.masked_address())
    }

    /// Adds a request's outcomes to the statistics, and logs each limit that it was over.
    #[inline]
    fn record(&self, active: &ActiveRules, outcomes: &[RuleOutcome], client: Option<IpAddr>) {
        let request_allowed = all_allow(outcomes);
        for RuleOutcome { rule_index, outcome, .. } in outcomes {
            active.counters[*rule_index].record(outcome, request_allowed);
            if outcome.decision().is_some_and(|decision| !decision.allowed) {
                self.log.over_limit(active.rule(*rule_index), client);
            }
        }
    }
}
