//! Checks a request's limits in Redis, charging all or none, and applies the fallback if Redis fails.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ratelimit::{Clock, Limiter, ManualClock, OnStoreError, Outcome, Quota, Time, TokenBucket};
use redis_link::{Call, Error, Link, MAX_KEYS, Tag};

use crate::Limit;
use crate::refusals::{Refusal, Refusals};
use crate::script::SCRIPT;
use crate::snapshot::Snapshot;
use crate::wire::{self, Action, Reply};

/// The second part of each Redis key. Its digit is the version of the stored values' layout.
const KEY_KIND: &str = "rl1";

/// Checks limits against the counts in Redis.
///
/// Clones are cheap, and share the link, the cache of recent refusals and the count of errors.
#[derive(Debug, Clone)]
pub struct RedisLimiter(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    link: Link,
    clock: Clock,
    /// Whether the script is given the time of `clock`, in place of using the server's.
    sends_time: bool,
    refusals: Refusals,
    store_errors: AtomicU64,
    /// Limits how often a failure of Redis is logged.
    warnings: Limiter<TokenBucket>,
}

/// The check of one limit for one client, as a part of deciding on a request.
struct Check<'a> {
    limit: &'a Limit,
    /// The hash of the client.
    tag: Tag,
    outcome: Outcome,
    /// If Redis charged this limit, the script's reply, which a refund must send back.
    grant: Option<Reply>,
    /// Whether Redis failed and the limit falls back on its in-process counts.
    is_local: bool,
}

impl<'a> Check<'a> {
    fn new(limit: &'a Limit, client: &[u8]) -> Self {
        Self {
            limit,
            tag: Tag::of(client),
            outcome: Outcome::Skipped,
            grant: None,
            is_local: false,
        }
    }
}

fn all_allow(checks: &[Check<'_>]) -> bool {
    checks.iter().all(|check| check.outcome.allowed())
}

impl RedisLimiter {
    /// Creates a limiter that takes the time from the Redis server that holds each key, so the
    /// gateways' own clocks need not agree.
    pub fn new(link: Link) -> Self {
        Self::build(link, Clock::system(), false)
    }

    /// For tests: creates a limiter that sends the time of `clock` to Redis, in whole microseconds.
    /// Keys then live a day longer, so that they do not expire while the clock stands still.
    pub fn with_clock(link: Link, clock: &ManualClock) -> Self {
        Self::build(link, clock.into(), true)
    }

    fn build(link: Link, clock: Clock, sends_time: bool) -> Self {
        let warning_rate = Quota::new(1, Duration::from_secs(5)).expect("a valid quota");
        let warnings = Limiter::with_clock(TokenBucket::new(warning_rate), clock.clone());
        let refusals = Refusals::new();
        let store_errors = AtomicU64::new(0);
        Self(Arc::new(Inner { link, clock, sends_time, refusals, store_errors, warnings }))
    }

    /// How many of its calls to Redis have failed.
    pub fn store_errors(&self) -> u64 {
        self.0.store_errors.load(Relaxed)
    }

    /// Decides on one request of `client`, and charges it if it is allowed.
    ///
    /// With a leaky bucket, the caller must then wait for the decision's
    /// [`delay`](crate::Decision::delay) before it serves the request.
    pub async fn check(&self, limit: &Limit, client: impl AsRef<[u8]>) -> Outcome {
        self.check_cost(limit, client, 1).await
    }

    /// Like [`check`](Self::check), for a request that counts as `cost`. A cost of 0 only reads.
    pub async fn check_cost(&self, limit: &Limit, client: impl AsRef<[u8]>, cost: u64) -> Outcome {
        let mut check = Check::new(limit, client.as_ref());
        self.0.decide(slice::from_mut(&mut check), cost).await;
        check.outcome
    }

    /// Checks several limits, each for its own client, and charges all of them or none. The request is
    /// allowed if every outcome allows it.
    ///
    /// On a standalone server this is one atomic call. On a cluster, consecutive limits with the same
    /// client share a call. The calls are made in order, and a refusal refunds the earlier ones. Until
    /// that refund, other requests may be refused needlessly, but too many are never admitted. So put
    /// the limit that most clients share last.
    pub async fn check_all(&self, limits: &[(&Limit, &[u8])], cost: u64) -> Vec<Outcome> {
        let mut checks: Vec<_> =
            limits.iter().map(|(limit, client)| Check::new(limit, client)).collect();
        self.0.decide(&mut checks, cost).await;
        checks.into_iter().map(|check| check.outcome).collect()
    }
}

impl Inner {
    /// Sets the outcome of every check.
    async fn decide(&self, checks: &mut [Check<'_>], cost: u64) {
        self.apply_cached_refusals(checks, cost);
        if !all_allow(checks) {
            return;
        }
        let is_standalone = checks.len() > 1 && self.link.is_standalone();
        // In a cluster, only keys with the same tag can be used in one call.
        let runs = checks.chunk_by_mut(|a, b| is_standalone || a.tag == b.tag);
        for run in runs {
            for group in run.chunks_mut(MAX_KEYS) {
                if let Err(error) = self.take(group, cost).await {
                    self.fall_back(group, &error);
                }
            }
            if !all_allow(run) {
                break;
            }
        }
        self.decide_locally(checks, cost);
        if !all_allow(checks) && checks.iter().any(|check| check.grant.is_some()) {
            // A refund is rare, and unboxed it would double the size of every check's future.
            Box::pin(self.refund(checks, cost)).await;
        }
    }

    fn apply_cached_refusals(&self, checks: &mut [Check<'_>], cost: u64) {
        let now = self.clock.now();
        for check in checks {
            if let Some(refusal) = self.refusals.lookup(check.limit, check.tag, cost, now) {
                check.outcome = Outcome::Decided(refusal);
            }
        }
    }

    /// Makes one call to Redis, which charges all of `group` or none, and sets the outcomes.
    async fn take(&self, group: &mut [Check<'_>], cost: u64) -> Result<(), Error> {
        let sent_at = self.clock.now();
        let bytes = self.link.run(self.call(Action::Take, group, cost, sent_at)).await?;
        let (replies, _) = bytes.as_chunks::<{ Reply::SIZE }>();
        if replies.len() != group.len() {
            return Err(Error::Unreadable);
        }
        let was_charged = replies.iter().all(|reply| Reply(*reply).fits());
        for (check, reply) in group.iter_mut().zip(replies.iter().copied().map(Reply)) {
            if reply.fits() && !was_charged {
                continue;
            }
            let snapshot = Snapshot::new(check.limit, &reply, cost);
            let decision = snapshot.decide(check.limit, cost, Duration::ZERO);
            if decision.allowed != reply.fits() {
                return Err(Error::Unreadable);
            }
            if decision.retry_after.is_some() {
                self.refusals.insert(check.limit, check.tag, Refusal { snapshot, cost, sent_at });
            }
            check.outcome = Outcome::Decided(decision);
            check.grant = was_charged.then_some(reply);
        }
        Ok(())
    }

    /// Undoes the charges that Redis made. A refund that fails is not retried: the client then loses
    /// some quota, but the limit is never exceeded.
    async fn refund(&self, checks: &mut [Check<'_>], cost: u64) {
        for check in checks.iter_mut().filter(|check| check.grant.is_some()) {
            let call = self.call(Action::Refund, slice::from_ref(check), cost, self.clock.now());
            if let Err(error) = self.link.run(call).await {
                self.report_failure(check.limit, &error);
            }
            check.outcome = Outcome::Skipped;
        }
    }

    fn call(&self, action: Action, checks: &[Check<'_>], cost: u64, now: Time) -> Call {
        let mut payload = wire::header(action, self.sends_time.then_some(now));
        for check in checks {
            wire::write_request(&mut payload, check.limit, cost);
            payload.extend(check.grant.iter().flat_map(|reply| reply.0));
        }
        let keys =
            checks.iter().map(|check| self.link.key(KEY_KIND, check.tag, &check.limit.key_suffix));
        Call { script: &SCRIPT, keys: keys.collect(), payload }
    }

    /// Applies each limit's [`OnStoreError`] after a failed call: count locally, fail open or fail closed.
    fn fall_back(&self, group: &mut [Check<'_>], error: &Error) {
        self.report_failure(group[0].limit, error);
        for check in group {
            check.is_local = check.limit.on_store_error == OnStoreError::Local;
            check.outcome = match check.limit.on_store_error {
                OnStoreError::Local => Outcome::Skipped,
                OnStoreError::Allow => Outcome::FailedOpen,
                OnStoreError::Deny => Outcome::FailedClosed,
            };
        }
    }

    /// Checks the limits that fell back on in-process counts. This runs after every call to Redis, so
    /// a local charge never has to be refunded.
    fn decide_locally(&self, checks: &mut [Check<'_>], cost: u64) {
        if !checks.iter().any(|check| check.is_local) || !all_allow(checks) {
            return;
        }
        let local = checks.iter().filter(|check| check.is_local);
        let limits = local.map(|check| (check.limit.local(&self.clock), &check.tag));
        let decisions = ratelimit::check_all(limits, cost);
        for (check, decision) in checks.iter_mut().filter(|check| check.is_local).zip(decisions) {
            check.outcome = Outcome::DecidedLocally(decision);
        }
    }

    /// Counts a failed call, and logs it unless another was logged in the last 5 s.
    fn report_failure(&self, limit: &Limit, error: &Error) {
        let total = self.store_errors.fetch_add(1, Relaxed) + 1;
        if self.warnings.check().allowed {
            let rule = &limit.name;
            let on_store_error = limit.on_store_error;
            tracing::warn!(rule, ?on_store_error, %error, total, "a limit cannot be asked of Redis");
        }
    }
}
