//! One shard: the entries behind one lock, and the code that removes the idle ones.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use checked_sync::RandomState;
use clock::Time;
use hashbrown::HashTable;

/// How many of the table's buckets one step of a sweep examines. A call adds at most one key, so
/// the sweep easily keeps ahead of insertions.
const BUCKETS_PER_STEP: usize = 64;

/// Decides which values the sweep may remove.
///
/// Each shard has a sweeper of its own, so it can also hold any other data that the map's user
/// wants to keep under the shard's lock.
pub trait Sweeper<V> {
    /// Whether `value` can be removed without changing any answer, at `now` or at any later time.
    fn is_idle(&self, value: &V, now: Time) -> bool;

    /// Called when the sweep has been through the whole shard.
    fn after_sweep(&mut self, _now: Time) {}
}

/// The entries that share one lock.
pub(crate) struct Shard<K, V, S> {
    /// The latest time that any call has brought to this shard. Every call uses this time.
    ///
    /// A thread can read the clock, and then get the lock only after a later sweep. If it used its
    /// own reading, it could find its key gone at a time when the key was not yet idle.
    pub(crate) now: Time,
    pub(crate) table: HashTable<(K, V)>,
    pub(crate) sweeper: S,
    /// The bucket at which the next step starts, for each [`SweepReason`]. They are kept apart so
    /// that a periodic sweep always covers the whole table.
    cursors: [usize; 2],
}

/// Why a step of a sweep is taken.
#[derive(Clone, Copy)]
pub(crate) enum SweepReason {
    /// The regular sweep of all shards is due.
    Periodic,
    /// A new key needs room, and the map is at its cap.
    MapFull,
}

impl<K: Hash, V, S: Sweeper<V>> Shard<K, V, S> {
    pub(crate) fn new(sweeper: S) -> Self {
        Self { now: Time::ZERO, table: HashTable::new(), sweeper, cursors: [0; 2] }
    }

    /// Makes room in a full table: removes every idle entry, and grows only if that frees too little.
    ///
    /// Growing would visit every entry anyway. Sweeping first lets a stream of short-lived keys
    /// reuse one table, however far off the next periodic sweep is.
    #[cold]
    pub(crate) fn make_room(&mut self, hasher: &RandomState, on_removal: impl FnMut()) {
        self.remove_idle(0..self.table.num_buckets(), on_removal);
        // Leave an eighth of the table free. With only a few free buckets, the next few insertions
        // would each scan the whole table again.
        self.table.reserve(self.table.num_buckets() / 8, |(key, _)| hasher.hash_one(key));
    }

    /// Takes one step of a sweep, and returns whether it reached the end of the table. At the end,
    /// a table that is mostly empty shrinks. `on_removal` is called once for each entry removed.
    pub(crate) fn sweep(
        &mut self,
        reason: SweepReason,
        hasher: &RandomState,
        on_removal: impl FnMut(),
    ) -> bool {
        let start = self.cursors[reason as usize];
        let end = self.table.num_buckets().min(start + BUCKETS_PER_STEP);
        self.remove_idle(start..end, on_removal);
        let done = end == self.table.num_buckets();
        self.cursors[reason as usize] = if done { 0 } else { end };
        if done {
            self.sweeper.after_sweep(self.now);
            if self.table.len() <= self.table.num_buckets() / 8 {
                self.table.shrink_to(self.table.len() * 2, |(key, _)| hasher.hash_one(key));
            }
        }
        done
    }

    fn remove_idle(&mut self, positions: Range<usize>, mut on_removal: impl FnMut()) {
        for position in positions {
            if let Ok(entry) = self.table.get_bucket_entry(position)
                && self.sweeper.is_idle(&entry.get().1, self.now)
            {
                on_removal();
                entry.remove();
            }
        }
    }
}
