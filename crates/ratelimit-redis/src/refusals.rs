//! Clients who are known to be throttled, so that their retries do not take the connection.
//!
//! Other gateways can only use quota up, so a refusal holds until its retry time. It is kept for a
//! second at most, since a refund or a restart of Redis can end it sooner.

use std::time::Duration;

use ratelimit::{Decision, Time};
use redis_link::Tag;
use sharded_map::{Policy, ShardedMap};

use crate::Limit;
use crate::snapshot::Snapshot;

const MAX_AGE: Duration = Duration::from_secs(1);
/// Past this, a client's retries go to Redis.
const MAX_CLIENTS: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) snapshot: Snapshot,
    pub(crate) cost: u64,
    /// When the call was sent, so that the server's time is never taken for earlier than it is.
    pub(crate) asked: Time,
}

#[derive(Debug)]
struct TooOld;

impl Policy<Refusal> for TooOld {
    fn is_idle(&self, refusal: &Refusal, now: Time) -> bool {
        now.since(refusal.asked) >= MAX_AGE
    }
}

#[derive(Debug)]
pub(crate) struct Refusals(ShardedMap<(Tag, u64), Refusal, TooOld>);

impl Refusals {
    pub(crate) fn new() -> Self {
        Self(ShardedMap::new(MAX_CLIENTS, |_| TooOld))
    }

    pub(crate) fn recall(&self, limit: &Limit, tag: Tag, cost: u64, now: Time) -> Option<Decision> {
        let key = (tag, limit.version);
        self.0.with_at(&key, now, |shard| {
            let refusal = shard.get_mut(&key).0?;
            let holds = cost >= refusal.cost && !TooOld.is_idle(refusal, now);
            let decision =
                holds.then(|| refusal.snapshot.decide(limit, cost, now.since(refusal.asked)));
            decision.filter(|decision| !decision.allowed)
        })
    }

    pub(crate) fn note(&self, limit: &Limit, tag: Tag, refusal: Refusal) {
        let key = (tag, limit.version);
        self.0.with_at(&key, refusal.asked, |shard| {
            if let Some(earlier) = shard.get_mut(&key).0 {
                *earlier = refusal;
            } else if let Some(vacancy) = shard.vacancy() {
                vacancy.fill(key, refusal);
            }
        });
    }
}
