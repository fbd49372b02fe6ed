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
    /// The number of entries. Expired ones are not counted, because it [sweeps](Self::sweep) first.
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

    /// The weight of all entries, after a [sweep](Self::sweep). It is never above the capacity.
    pub fn weight(&self) -> u64 {
        self.sweep();
        self.budget.used()
    }

    /// Removes every expired entry now. Ordinary calls do that bit by bit, so this is for a cache
    /// that has gone idle.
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

    /// Removes every entry. No load that is under way is stored.
    pub fn invalidate_all(&self) {
        self.empty(Cause::Invalidated);
    }

    /// Hands every entry to the listener, as at shutdown. Dropping the cache does so too.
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

    /// Clones of the live entries, in no order. This is no use of them.
    ///
    /// It copies one shard at a time and holds no lock between items, so the loop may call the cache.
    /// An entry that is there throughout is given exactly once.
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
