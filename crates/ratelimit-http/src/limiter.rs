//! Holds the rules in force, and decides by them.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use arc_swap::ArcSwap;
use checked_sync::{Mutex, lock};
use futures_util::future::BoxFuture;
use ratelimit::{Clock, Keyed, Quota, TokenBucket};
use tracing::Level;

use crate::address::Doubt;
use crate::client::Client;
use crate::counts::{Counts, Local};
use crate::finding::{Findings, Stance, all_allow};
use crate::table::{Matches, Table, split};
use crate::{Network, NoAddress, Request, Rules, RulesError, RulesSource, Statistics, Verdict};

/// Applies a set of rules, which can be replaced while it runs. Its clones share everything.
///
/// In this process each rule keeps at most [`ratelimit::DEFAULT_MAX_KEYS`] clients apart.
#[derive(Debug, Clone)]
pub struct RuleLimiter(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    table: ArcSwap<Table>,
    /// Its lock also keeps two changes from interleaving.
    proxies: Mutex<Proxies>,
    clock: Clock,
    /// By topic, so that traffic cannot flood the log.
    warnings: Keyed<String>,
    unattributed: AtomicU64,
    reloads: AtomicU64,
    reload_errors: AtomicU64,
}

#[derive(Debug, Clone)]
struct Proxies {
    in_rules: Option<Vec<Network>>,
    in_code: Option<Vec<Network>>,
}

/// Counts in this process answer at once, and then a request needs no boxed future.
pub(crate) enum Check {
    Done(Verdict),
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
    /// A limiter that counts in this process.
    pub fn new(rules: Rules) -> Self {
        Self::with_clock(rules, Clock::system())
    }

    /// Like [`new`](Self::new), on a clock of your choice.
    pub fn with_clock(rules: Rules, clock: impl Into<Clock>) -> Self {
        let clock = clock.into();
        let counts = Counts::Local(Local { clock: clock.clone(), limiters: Vec::new() });
        Self::on(counts, clock, rules).expect("any rules can be counted in this process")
    }

    /// A limiter that counts in Redis, with every other that has rules of the same names.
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
    /// If a rule is outside the range in which Redis is exact.
    #[cfg(feature = "redis")]
    pub fn on_redis(rules: Rules, redis: crate::RedisLimiter) -> Result<Self, RulesError> {
        let counts = Counts::Shared(Arc::new(crate::counts::Shared { redis, limits: Vec::new() }));
        Self::on(counts, Clock::system(), rules)
    }

    fn on(counts: Counts, clock: Clock, rules: Rules) -> Result<Self, RulesError> {
        let now_and_then = TokenBucket::new(Quota::new(1, Duration::from_secs(10))?);
        Ok(Self(Arc::new(Shared {
            proxies: Mutex::new(Proxies { in_rules: rules.trusted_proxies.clone(), in_code: None }),
            table: ArcSwap::from_pointee(Table::empty(counts).succeeded_by(rules)?),
            warnings: Keyed::with_clock(now_and_then, clock.clone()),
            clock,
            unattributed: AtomicU64::new(0),
            reloads: AtomicU64::new(0),
            reload_errors: AtomicU64::new(0),
        })))
    }

    /// Decides on a request, and charges every rule that applies to it or none.
    ///
    /// # Errors
    /// If such a rule needs the client's address, and the peer is unknown.
    pub async fn check(&self, request: &Request<'_>) -> Result<Verdict, NoAddress> {
        Ok(self.start(request)?.verdict().await)
    }

    /// Shows `look` the rules in force.
    pub fn with_rules<R>(&self, look: impl FnOnce(&Rules) -> R) -> R {
        look(&self.0.table.load().rules)
    }

    /// Replaces the rules. What a client has used carries over to the rule of the same name and
    /// algorithm, under the new quota.
    ///
    /// # Errors
    /// If a rule is outside the range in which Redis is exact. The old rules then stay.
    pub fn set_rules(&self, rules: Rules) -> Result<(), RulesError> {
        let mut proxies = lock(&self.0.proxies);
        let changed = Proxies { in_rules: rules.trusted_proxies.clone(), ..proxies.clone() };
        self.0.enforce(rules, &changed)?;
        *proxies = changed;
        Ok(())
    }

    pub(crate) fn trust_proxies(&self, networks: Vec<Network>) -> Result<(), RulesError> {
        let mut proxies = lock(&self.0.proxies);
        proxies.in_code = Some(networks);
        self.0.enforce(self.with_rules(Rules::clone), &proxies)
    }

    /// Applies each change of `source`, for ever. A broken one is logged, and the old rules stay.
    pub async fn follow(self, source: RulesSource) {
        self.follow_with(source, str::parse).await;
    }

    /// Like [`follow`](Self::follow), with a parser that adds to the rules or checks more.
    pub async fn follow_with(
        self,
        mut source: RulesSource,
        parse: fn(&str) -> Result<Rules, RulesError>,
    ) {
        loop {
            let change = source.next_change().await;
            let limiter = self.clone();
            // Parsing, and carrying over a million keys, would hold up the runtime's thread.
            let apply = move || limiter.set_rules(parse(&change?)?);
            match tokio::task::spawn_blocking(apply).await {
                Ok(Ok(())) => {
                    self.0.reloads.fetch_add(1, Relaxed);
                    tracing::info!(%source, "the rules are loaded");
                }
                Ok(Err(error)) => {
                    self.0.reload_errors.fetch_add(1, Relaxed);
                    tracing::error!(%source, %error, "the new rules are broken, so the old ones stay");
                }
                Err(_) => return,
            }
        }
    }

    /// Its totals.
    pub fn statistics(&self) -> Statistics {
        let table = self.0.table.load();
        let rules = table.rules.rules().iter().zip(&table.counters);
        Statistics {
            rules: rules.map(|(rule, counters)| counters.tally(rule)).collect(),
            store_errors: match &table.counts {
                Counts::Local(_) => 0,
                #[cfg(feature = "redis")]
                Counts::Shared(shared) => shared.redis.store_errors(),
            },
            unattributed: self.0.unattributed.load(Relaxed),
            reloads: self.0.reloads.load(Relaxed),
            reload_errors: self.0.reload_errors.load(Relaxed),
        }
    }

    #[inline]
    pub(crate) fn start(&self, request: &Request<'_>) -> Result<Check, NoAddress> {
        let (table, now) = (self.0.table.load_full(), self.0.clock.now());
        let mut matches = Matches::new();
        let client = self.0.look_at(request, &table, &mut matches)?;
        let findings = match &table.counts {
            _ if matches.is_empty() => Findings::new(),
            Counts::Local(local) => {
                let (enforced, shadows) = split(&matches);
                local.decide(enforced, shadows)
            }
            #[cfg(feature = "redis")]
            Counts::Shared(redis) => {
                let (shared, redis) = (Arc::clone(&self.0), Arc::clone(redis));
                return Ok(Check::Pending(Box::pin(async move {
                    let (enforced, shadows) = split(&matches);
                    let findings = redis.decide(enforced, shadows).await;
                    shared.record(&table, &findings, client);
                    Verdict { table, findings, client, now }
                })));
            }
        };
        self.0.record(&table, &findings, client);
        Ok(Check::Done(Verdict { table, findings, client, now }))
    }
}

impl Shared {
    fn enforce(&self, mut rules: Rules, proxies: &Proxies) -> Result<(), RulesError> {
        rules.trusted_proxies = proxies.in_rules.as_ref().or(proxies.in_code.as_ref()).cloned();
        self.table.store(Arc::new(self.table.load().succeeded_by(rules)?));
        Ok(())
    }

    /// Finds the rules that apply, and gives the client's address.
    #[inline]
    fn look_at(
        &self,
        request: &Request<'_>,
        table: &Table,
        matches: &mut Matches,
    ) -> Result<Option<IpAddr>, NoAddress> {
        let client = Client::new(request, &table.rules);
        table.find_matches(&client, matches).inspect_err(|error| self.warn_of(error))?;
        if let Some(doubt) = client.origin.doubt {
            self.report_doubt(doubt, &client);
        }
        Ok(client.subscriber())
    }

    /// A log names the rule and the address. A header or a path may hold a secret.
    #[inline]
    fn record(&self, table: &Table, findings: &Findings, client: Option<IpAddr>) {
        let goes = all_allow(findings);
        for finding in findings {
            table.counters[finding.rule].count(finding.stance, goes);
            let rule = table.rule(finding.rule).name();
            if finding.stance == Stance::Refused
                && tracing::enabled!(Level::INFO)
                && self.may_log(rule)
            {
                let client = client.map(tracing::field::display);
                tracing::info!(rule, shadow = finding.is_shadow, client, "over the limit");
            }
        }
    }

    #[cold]
    fn report_doubt(&self, doubt: Doubt, client: &Client<'_>) {
        self.unattributed.fetch_add(1, Relaxed);
        let message = match doubt {
            Doubt::UntrustedProxy => {
                "X-Forwarded-For was ignored. If this peer is your proxy, all its clients count as \
                 one: add it to trusted_proxies"
            }
            Doubt::NoClientNamed => {
                "a trusted proxy named no client, so all its clients count as one: have it send \
                 X-Forwarded-For"
            }
        };
        if self.may_log(message) {
            tracing::warn!(peer = client.origin.address.map(tracing::field::display), "{message}");
        }
    }

    #[cold]
    fn warn_of(&self, error: &NoAddress) {
        if self.may_log("\"no address\"") {
            tracing::error!("{error}");
        }
    }

    fn may_log(&self, topic: &str) -> bool {
        self.warnings.check(topic).allowed
    }
}
