//! What involves more than one shard. Only one is ever locked at a time.

use checked_sync::{CHECKING, lock};

use crate::cache::unlock;
use crate::listener::is_listening;
use crate::shard::{Shard, Takings};
use crate::{Cache, Cause};

/// Every so many calls on a shard, one sweeps another shard, by more than those calls can add.
pub(crate) const CALLS_A_PATROL: u32 = if CHECKING { 2 } else { 256 };
const ENTRIES_A_STEP: usize = 512;

impl<K, V, S> Cache<K, V, S> {
    /// Returns the number of entries. It calls [`sweep`](Self::sweep) first, so none of them has expired.
    pub fn len(&self) -> usize {
        if self.settings.weigher.is_none() {
            return self.weight() as usize;
        }
        self.sweep();
        self.shards.iter().map(|shard| shard.lock().entries.len()).sum()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.weight() == 0
    }

    /// Returns the total weight of the entries, which is never above the capacity. It calls
    /// [`sweep`](Self::sweep) first. Without a weigher, each entry weighs 1.
    pub fn weight(&self) -> u64 {
        self.sweep();
        self.budget.used()
    }

    /// Removes every expired entry now. Ordinary calls remove them a few at a time, so this is needed
    /// only to free the memory of a cache that gets no calls.
    pub fn sweep(&self) {
        if self.clock.get().is_none() {
            return;
        }
        // The listener runs at the end, so one that sweeps in turn finds nothing more to report.
        let (now, mut takings) = (self.now(), self.takings());
        for shard in &self.shards {
            let mut is_done = false;
            while !is_done {
                let mut shard = shard.lock();
                is_done = shard.expire(now, ENTRIES_A_STEP, &mut takings);
                unlock(shard, &mut takings);
            }
        }
    }

    /// Removes every entry. The results of loads that are in progress are not stored.
    pub fn invalidate_all(&self) {
        self.empty(Cause::Invalidated);
    }

    /// Removes every entry, and passes each to the listener with [`Cause::Drained`], as a write-back cache
    /// needs at shutdown. Dropping the cache does the same.
    pub fn drain(&self) {
        self.empty(Cause::Drained);
    }

    /// Changes the capacity, and evicts what no longer fits.
    pub fn resize(&self, capacity: u64) {
        let mut takings = self.takings();
        let mut cursor = lock(&self.budget.gathering);
        self.gather(self.capacity().saturating_sub(capacity), &mut cursor, &mut takings);
        takings.credit.set_capacity(capacity);
        takings.credit.release();
        self.shards.iter().for_each(|shard| shard.lock().shrink());
    }

    /// Iterates over clones of the unexpired entries, in no particular order. Does not count as an access.
    ///
    /// It copies one shard at a time and holds no lock between items, so the loop may call the cache.
    /// An entry that is present during the whole iteration is returned exactly once.
    pub fn iter(&self) -> impl Iterator<Item = (K, V)>
    where
        K: Clone,
        V: Clone,
    {
        self.shards.iter().flat_map(|shard| {
            let (shard, now) = (shard.lock(), self.now());
            let live = shard
                .entries
                .by_slot()
                .filter(|(slot, ..)| !shard.deadlines.has_expired(*slot, now));
            live.map(|(_, key, value)| (key.clone(), value.clone())).collect::<Vec<_>>()
        })
    }

    /// Evicts from any shards until the credit has `wanted`, which is at most the capacity.
    pub(crate) fn gather(&self, wanted: u64, cursor: &mut usize, takings: &mut Takings<'_, K, V>) {
        let (now, pace) = (self.now(), &self.budget.pace);
        while !takings.credit.reach(wanted) {
            *cursor = (*cursor + 1) % self.shards.len();
            let shard = &mut *self.shards[*cursor].lock();
            if pace.is_due(&mut shard.steps, shard.entries.is_empty())
                && let Some(victim) = shard.victim(now)
            {
                shard.count_turnover(victim, pace);
                shard.remove(victim, Cause::Evicted, now, takings);
            }
        }
    }

    /// Sweeps a shard that may get no calls of its own.
    #[cold]
    pub(crate) fn patrol(&self, turn: u32, takings: &mut Takings<'_, K, V>) {
        // From a listener, each patrol's entries would start another, and so overflow the stack.
        let Some(clock) = self.clock.get().filter(|_| !is_listening()) else { return };
        let (now, shard) = (clock.now(), &self.shards[turn as usize % self.shards.len()]);
        if let Some(mut shard) = shard.try_lock() {
            shard.expire(now, ENTRIES_A_STEP, takings);
            unlock(shard, takings);
        }
    }

    /// The listener runs at the end, so that if it panics the cache is still empty and all are told.
    fn empty(&self, cause: Cause) {
        let (now, mut takings) = (self.now(), self.takings());
        for shard in &self.shards {
            let mut locked = shard.lock();
            let contents = locked.take_all(&mut takings.credit);
            unlock(locked, &mut takings);
            let mut expired = 0;
            contents.entries.take_each(|slot, key, value| {
                let has_expired = contents.deadlines.has_expired(slot, now);
                expired += u64::from(has_expired);
                takings.departures.push(
                    key,
                    value,
                    if has_expired { Cause::Expired } else { cause },
                );
            });
            shard.lock().expirations += expired;
        }
    }
}

impl<K, V> Shard<K, V> {
    /// Gives a number that counts up, each time that a patrol is due.
    #[inline(always)]
    pub(crate) fn count_call(&mut self) -> Option<u32> {
        self.calls = self.calls.wrapping_add(1);
        self.calls.is_multiple_of(CALLS_A_PATROL).then_some(self.calls / CALLS_A_PATROL)
    }
}

/// Or a write-back cache that went out of scope would lose what it had not yet written.
impl<K, V, S> Drop for Cache<K, V, S> {
    fn drop(&mut self) {
        if self.settings.listener.is_some() {
            self.drain();
        }
    }
}
