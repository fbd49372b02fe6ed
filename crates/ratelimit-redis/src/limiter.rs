//! Asks Redis about a request's limits, all or nothing, and falls back when it cannot.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ratelimit::{Clock, Limiter, ManualClock, OnStoreError, Outcome, Quota, Time, TokenBucket};
use redis_link::{Call, Error, Link, MAX_KEYS, Tag};

use crate::Limit;
use crate::refusals::{Refusal, Refusals};
use crate::snapshot::Snapshot;
use crate::wire::{self, Action, Reply, SCRIPT};

/// The second part of each key. Its number changes with the layout of the values.
const KEY_KIND: &str = "rl1";

/// Checks limits against the counts in Redis. Its clones share everything.
#[derive(Debug, Clone)]
pub struct RedisLimiter(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    link: Link,
    clock: Clock,
    sends_time: bool,
    refusals: Refusals,
    store_errors: AtomicU64,
    warnings: Limiter<TokenBucket>,
}

/// One limit's part in a check.
struct Part<'a> {
    limit: &'a Limit,
    tag: Tag,
    outcome: Outcome,
    /// The reply under which Redis charged it.
    grant: Option<Reply>,
    /// Redis failed, and its local counts are to decide.
    is_local: bool,
}

impl<'a> Part<'a> {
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

fn all_allow(parts: &[Part<'_>]) -> bool {
    parts.iter().all(|part| part.outcome.allowed())
}

impl RedisLimiter {
    /// A limiter that goes by the clock of the server that holds each key.
    pub fn new(link: Link) -> Self {
        Self::on(link, Clock::system(), false)
    }

    /// For tests: a limiter that tells the server the time, in whole microseconds. Keys then
    /// expire a day late.
    pub fn with_clock(link: Link, clock: &ManualClock) -> Self {
        Self::on(link, clock.into(), true)
    }

    fn on(link: Link, clock: Clock, sends_time: bool) -> Self {
        let now_and_then = Quota::new(1, Duration::from_secs(5)).expect("a valid quota");
        let warnings = Limiter::with_clock(TokenBucket::new(now_and_then), clock.clone());
        let (refusals, store_errors) = (Refusals::new(), AtomicU64::new(0));
        Self(Arc::new(Shared { link, clock, sends_time, refusals, store_errors, warnings }))
    }

    /// How many of its calls to Redis have failed.
    pub fn store_errors(&self) -> u64 {
        self.0.store_errors.load(Relaxed)
    }

    /// Decides on one request of `client`, and charges it if it is allowed.
    ///
    /// A leaky bucket's request must then wait out its [`delay`](crate::Decision::delay).
    pub async fn check(&self, limit: &Limit, client: impl AsRef<[u8]>) -> Outcome {
        self.check_cost(limit, client, 1).await
    }

    /// Like [`check`](Self::check), for a request that counts as `cost`. A cost of 0 only reads.
    pub async fn check_cost(&self, limit: &Limit, client: impl AsRef<[u8]>, cost: u64) -> Outcome {
        let mut part = Part::new(limit, client.as_ref());
        self.0.decide(slice::from_mut(&mut part), cost).await;
        part.outcome
    }

    /// Charges each limit for its client, or none of them. The request may go if all outcomes allow.
    ///
    /// On one server that is one atomic call. A cluster takes a call for each run of limits with the
    /// same client, in order, and refunds at a refusal. That may briefly refuse too much, and never
    /// admits too much. So put the limit that most clients share last.
    pub async fn check_all(&self, limits: &[(&Limit, &[u8])], cost: u64) -> Vec<Outcome> {
        let mut parts: Vec<_> =
            limits.iter().map(|(limit, client)| Part::new(limit, client)).collect();
        self.0.decide(&mut parts, cost).await;
        parts.into_iter().map(|part| part.outcome).collect()
    }
}

impl Shared {
    async fn decide(&self, parts: &mut [Part<'_>], cost: u64) {
        self.recall_refusals(parts, cost);
        if !all_allow(parts) {
            return;
        }
        let is_single = parts.len() > 1 && self.link.is_single();
        let runs = parts.chunk_by_mut(|a, b| is_single || a.tag == b.tag);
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
        self.decide_locally(parts, cost);
        if !all_allow(parts) && parts.iter().any(|part| part.grant.is_some()) {
            // Boxed, since it is rare and would double the size of every check's future.
            Box::pin(self.refund(parts, cost)).await;
        }
    }

    fn recall_refusals(&self, parts: &mut [Part<'_>], cost: u64) {
        let now = self.clock.now();
        for part in parts {
            if let Some(refusal) = self.refusals.recall(part.limit, part.tag, cost, now) {
                part.outcome = Outcome::Decided(refusal);
            }
        }
    }

    async fn take(&self, group: &mut [Part<'_>], cost: u64) -> Result<(), Error> {
        let asked = self.clock.now();
        let bytes = self.link.run(self.call(Action::Take, group, cost, asked)).await?;
        let (replies, _) = bytes.as_chunks::<{ Reply::SIZE }>();
        if replies.len() != group.len() {
            return Err(Error::Unreadable);
        }
        let was_charged = replies.iter().all(|reply| Reply(*reply).fits());
        for (part, reply) in group.iter_mut().zip(replies.iter().copied().map(Reply)) {
            if reply.fits() && !was_charged {
                continue;
            }
            let snapshot = Snapshot::new(part.limit, &reply, cost);
            let decision = snapshot.decide(part.limit, cost, Duration::ZERO);
            if decision.allowed != reply.fits() {
                return Err(Error::Unreadable);
            }
            if decision.retry_after.is_some() {
                self.refusals.note(part.limit, part.tag, Refusal { snapshot, cost, asked });
            }
            (part.outcome, part.grant) = (Outcome::Decided(decision), was_charged.then_some(reply));
        }
        Ok(())
    }

    /// A refund that fails is not tried again, which can only refuse too much.
    async fn refund(&self, parts: &mut [Part<'_>], cost: u64) {
        for part in parts.iter_mut().filter(|part| part.grant.is_some()) {
            let call = self.call(Action::Refund, slice::from_ref(part), cost, self.clock.now());
            if let Err(error) = self.link.run(call).await {
                self.report(part.limit, &error);
            }
            part.outcome = Outcome::Skipped;
        }
    }

    fn call(&self, action: Action, parts: &[Part<'_>], cost: u64, now: Time) -> Call {
        let mut payload = wire::header(action, self.sends_time.then_some(now));
        for part in parts {
            wire::write_request(&mut payload, part.limit, cost);
            payload.extend(part.grant.iter().flat_map(|reply| reply.0));
        }
        let keys = parts.iter().map(|part| self.link.key(KEY_KIND, part.tag, &part.limit.key_end));
        Call { script: &SCRIPT, keys: keys.collect(), payload }
    }

    fn fall_back(&self, group: &mut [Part<'_>], error: &Error) {
        self.report(group[0].limit, error);
        for part in group {
            part.is_local = part.limit.on_store_error == OnStoreError::Local;
            part.outcome = match part.limit.on_store_error {
                OnStoreError::Local => Outcome::Skipped,
                OnStoreError::Allow => Outcome::FailedOpen,
                OnStoreError::Deny => Outcome::FailedClosed,
            };
        }
    }

    /// Last, so that a refusal by Redis never has to undo it.
    fn decide_locally(&self, parts: &mut [Part<'_>], cost: u64) {
        if !parts.iter().any(|part| part.is_local) || !all_allow(parts) {
            return;
        }
        let local = parts.iter().filter(|part| part.is_local);
        let limits = local.map(|part| (part.limit.local(&self.clock), &part.tag));
        let decisions = ratelimit::check_all(limits, cost);
        for (part, decision) in parts.iter_mut().filter(|part| part.is_local).zip(decisions) {
            part.outcome = Outcome::DecidedLocally(decision);
        }
    }

    fn report(&self, limit: &Limit, error: &Error) {
        let total = self.store_errors.fetch_add(1, Relaxed) + 1;
        if self.warnings.check().allowed {
            let (rule, on_store_error) = (&limit.name, limit.on_store_error);
            tracing::warn!(rule, ?on_store_error, %error, total, "a limit cannot be asked of Redis");
        }
    }
}
