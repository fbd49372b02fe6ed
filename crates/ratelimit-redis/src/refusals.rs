//! A local cache of recent refusals, so that a throttled client's retries do not load Redis.
//!
//! Other gateways can only use up more quota, so a refusal stays valid until its retry time. It is
//! still cached for one second at most, because a refund or a restart of Redis can end it sooner.

use std::time::Duration;

use ratelimit::{Decision, Time};
use redis_link::Tag;
use sharded_map::{ShardedMap, Sweeper};

use crate::Limit;
use crate::snapshot::Snapshot;

const MAX_AGE: Duration = Duration::from_secs(1);
/// The cache's capacity. When it is full, further clients' retries go to Redis.
const MAX_CLIENTS: usize = 1 << 16;

/// A request that Redis refused.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) snapshot: Snapshot,
    pub(crate) cost: u64,
    /// When the call was sent, by the local clock. Measuring from here overestimates the time since
    /// the script ran, so the cache never refuses for longer than Redis would.
    pub(crate) sent_at: Time,
}

/// Tells the map to remove refusals that are older than [`MAX_AGE`].
#[derive(Debug)]
struct TooOld;

impl Sweeper<Refusal> for TooOld {
    fn is_idle(&self, refusal: &Refusal, now: Time) -> bool {
        now.since(refusal.sent_at) >= MAX_AGE
    }
}

/// The latest refusal for each client's tag and limit's id.
#[derive(Debug)]
pub(crate) struct Refusals(ShardedMap<(Tag, u64), Refusal, TooOld>);

impl Refusals {
    pub(crate) fn new() -> Self {
        Self(ShardedMap::new(MAX_CLIENTS, |_| TooOld))
    }

    /// The decision, if a cached refusal of the same or a smaller cost proves that it is a refusal.
    pub(crate) fn lookup(&self, limit: &Limit, tag: Tag, cost: u64, now: Time) -> Option<Decision> {
        let key = (tag, limit.id);
        self.0.with_at(&key, now, |shard| {
            let refusal = shard.get_mut(&key).0?;
            let applies = cost >= refusal.cost && !TooOld.is_idle(refusal, now);
            let decision =
                applies.then(|| refusal.snapshot.decide(limit, cost, now.since(refusal.sent_at)));
            decision.filter(|decision| !decision.allowed)
        })
    }

    /// Caches a refusal in place of any earlier one, unless the cache is full.
    pub(crate) fn insert(&self, limit: &Limit, tag: Tag, refusal: Refusal) {
        let key = (tag, limit.id);
        self.0.with_at(&key, refusal.sent_at, |shard| {
            if let Some(earlier) = shard.get_mut(&key).0 {
                *earlier = refusal;
            } else if let Some(vacancy) = shard.vacancy() {
                vacancy.fill(key, refusal);
            }
        });
    }
}
