//! One lock's share of the keys, and its sweep.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use checked_sync::RandomState;
use clock::Time;
use hashbrown::HashTable;

/// Table positions that one step of the sweep looks at. Far more than the one key a call can add.
const STEP: usize = 64;

/// Says when a value can be forgotten. Each shard has its own, so it can also hold any other data
/// that is wanted under the shard's lock.
pub trait Policy<V> {
    /// Whether `value` is no different from having none, now and from now on.
    fn is_idle(&self, value: &V, now: Time) -> bool;

    /// Called when the sweep has been through the whole shard.
    fn after_sweep(&mut self, _now: Time) {}
}

pub(crate) struct Shard<K, V, P> {
    /// The latest time of any call. Were a call that was stamped before a sweep let in after it
    /// with its own time, it would find its key missing at a time when that was not yet idle.
    pub(crate) now: Time,
    pub(crate) table: HashTable<(K, V)>,
    pub(crate) policy: P,
    /// By [`Sweep`], so that a pass in turn always covers the whole table.
    cursors: [usize; 2],
}

#[derive(Clone, Copy)]
pub(crate) enum Sweep {
    /// Part of the pass over all shards.
    InTurn,
    /// For a newcomer to a full map.
    ForRoom,
}

impl<K: Hash, V, P: Policy<V>> Shard<K, V, P> {
    pub(crate) fn new(policy: P) -> Self {
        Self { now: Time::ZERO, table: HashTable::new(), policy, cursors: [0; 2] }
    }

    /// Called when the table is full. Growing goes through every entry anyway, so first drop the idle
    /// ones: a stream of short-lived keys then reuses one table, whenever the next pass is due.
    #[cold]
    pub(crate) fn make_room(&mut self, hasher: &RandomState, removed: impl FnMut()) {
        self.remove_idle(0..self.table.num_buckets(), removed);
        // A share of the whole, or freeing a few at a time would cost a pass for each.
        self.table.reserve(self.table.num_buckets() / 8, |(key, _)| hasher.hash_one(key));
    }

    /// Takes one step, and tells whether that ended a pass. `removed` hears of each removal.
    pub(crate) fn sweep(
        &mut self,
        why: Sweep,
        hasher: &RandomState,
        removed: impl FnMut(),
    ) -> bool {
        let start = self.cursors[why as usize];
        let end = self.table.num_buckets().min(start + STEP);
        self.remove_idle(start..end, removed);
        let done = end == self.table.num_buckets();
        self.cursors[why as usize] = if done { 0 } else { end };
        if done {
            self.policy.after_sweep(self.now);
            if self.table.len() <= self.table.num_buckets() / 8 {
                self.table.shrink_to(self.table.len() * 2, |(key, _)| hasher.hash_one(key));
            }
        }
        done
    }

    fn remove_idle(&mut self, positions: Range<usize>, mut removed: impl FnMut()) {
        for position in positions {
            if let Ok(entry) = self.table.get_bucket_entry(position)
                && self.policy.is_idle(&entry.get().1, self.now)
            {
                removed();
                entry.remove();
            }
        }
    }
}
