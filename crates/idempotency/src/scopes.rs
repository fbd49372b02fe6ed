//! How many records each scope has.
//!
//! This is counted apart from the records, which lie in many shards and are swept a little late. So
//! a scope has its room back at the very moment that a result expires.

use std::collections::VecDeque;
use std::sync::Arc;

use clock::Time;
use sharded_map::{Policy, ShardedMap};

/// A running claim's share of its scope's room, until it is dropped.
pub(crate) type Seat = Arc<()>;

#[derive(Default)]
struct Usage {
    /// Every clone of this is a running claim.
    seats: Seat,
    /// Of its results. All have one lifetime, so these are in order.
    expiries: VecDeque<Time>,
}

impl Usage {
    fn running(&self) -> usize {
        Arc::strong_count(&self.seats) - 1
    }
}

struct Unused;

impl Policy<Usage> for Unused {
    fn is_idle(&self, usage: &Usage, now: Time) -> bool {
        usage.running() == 0 && usage.expiries.back().is_none_or(|last| *last <= now)
    }
}

#[derive(Debug)]
pub(crate) struct Scopes {
    usage: ShardedMap<Box<str>, Usage, Unused>,
    max_records: usize,
}

impl Scopes {
    /// The number of scopes needs no cap of its own: one with no record is idle, and is swept.
    pub(crate) fn new(max_records: usize) -> Self {
        Self { usage: ShardedMap::new(usize::MAX, |_| Unused), max_records }
    }

    /// `None` if the scope is full.
    pub(crate) fn admit(&self, scope: &str, now: Time) -> Option<Seat> {
        self.usage.with_at(scope, now, |shard| {
            let Some(usage) = shard.get_mut(scope).0 else {
                let usage = Usage::default();
                let seat = Arc::clone(&usage.seats);
                shard.vacancy()?.fill(scope.into(), usage);
                return Some(seat);
            };
            while usage.expiries.pop_front_if(|expiry| *expiry <= now).is_some() {}
            let has_room = usage.running() + usage.expiries.len() < self.max_records;
            has_room.then(|| Arc::clone(&usage.seats))
        })
    }

    /// Trades a seat for a result that takes its room until `expiry`.
    pub(crate) fn settle(&self, scope: &str, seat: Seat, now: Time, expiry: Time) {
        self.usage.with_at(scope, now, |shard| {
            if let Some(usage) = shard.get_mut(scope).0 {
                usage.expiries.push_back(expiry);
            }
            drop(seat);
        });
    }
}
