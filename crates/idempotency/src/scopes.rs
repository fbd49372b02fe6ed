//! Counts each scope's records, to enforce the limit per scope.
//!
//! The counts are kept apart from the records, which are spread over many shards and are swept some
//! time after they expire. This way a scope gets its room back at the moment that a result expires.

use std::collections::VecDeque;
use std::sync::Arc;

use clock::Time;
use sharded_map::{ShardedMap, Sweeper};

/// Counts one running claim against its scope's limit until it is dropped, like a semaphore's permit.
pub(crate) type Permit = Arc<()>;

/// One scope's running claims and unexpired results.
#[derive(Default)]
struct Usage {
    /// Each running claim holds a clone, so the reference count is the number of claims plus one.
    permits: Permit,
    /// When each of the scope's results expires. All have the same TTL, so these are in order.
    expiries: VecDeque<Time>,
}

impl Usage {
    fn running(&self) -> usize {
        Arc::strong_count(&self.permits) - 1
    }
}

/// Tells the map to remove a scope that has no running claim and no unexpired result.
struct Unused;

impl Sweeper<Usage> for Unused {
    fn is_idle(&self, usage: &Usage, now: Time) -> bool {
        usage.running() == 0 && usage.expiries.back().is_none_or(|last| *last <= now)
    }
}

/// The usage of every scope, and the limit that applies to each.
#[derive(Debug)]
pub(crate) struct Scopes {
    usage: ShardedMap<Box<str>, Usage, Unused>,
    max_records: usize,
}

impl Scopes {
    /// The number of scopes needs no limit of its own, since a scope with no record is swept.
    pub(crate) fn new(max_records: usize) -> Self {
        Self { usage: ShardedMap::new(usize::MAX, |_| Unused), max_records }
    }

    /// Takes a permit for a new claim. Returns `None` if the scope is full.
    pub(crate) fn admit(&self, scope: &str, now: Time) -> Option<Permit> {
        self.usage.with_at(scope, now, |shard| {
            let Some(usage) = shard.get_mut(scope).0 else {
                let usage = Usage::default();
                let permit = Arc::clone(&usage.permits);
                shard.vacancy()?.fill(scope.into(), usage);
                return Some(permit);
            };
            while usage.expiries.pop_front_if(|expiry| *expiry <= now).is_some() {}
            let has_room = usage.running() + usage.expiries.len() < self.max_records;
            has_room.then(|| Arc::clone(&usage.permits))
        })
    }

    /// Replaces a claim's permit with its result, which counts against the scope until `expiry`.
    pub(crate) fn record_result(&self, scope: &str, permit: Permit, now: Time, expiry: Time) {
        self.usage.with_at(scope, now, |shard| {
            if let Some(usage) = shard.get_mut(scope).0 {
                usage.expiries.push_back(expiry);
            }
            drop(permit);
        });
    }
}
