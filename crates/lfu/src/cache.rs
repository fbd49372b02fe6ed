//! The policy: one list, sorted by frequency and then by recency.
//!
//! **The idea.** Entries of equal frequency form a run in the list, and each run knows its newest
//! entry and its neighbours. A use raises a frequency by exactly one, so the entry's new place is
//! always at the head of the next run up, or of a new one just there. Nothing is searched, and the
//! victim is always at the back, whatever was removed before.
//!
//! **The trade-off.** A scan cannot flush what is hot. But a newcomer starts at the bottom, and is
//! the first to go before it can prove itself.
//!
//! **Where it fails.** A key that was hot yesterday outranks all of today's. Ageing is the cure.

use std::mem;

use exact_cache::{Cache, CountsUses, Policy, RandomState, Shared};
use linked_slab::{LinkedSlab, Slot};

use crate::runs::{RunId, Runs, SENTINEL};

/// A map of bounded size that makes room by dropping the entry used least often, and of those the
/// one used longest ago. A new key has a frequency of 1.
///
/// It iterates from the most used entry to the least. Its methods are those of [`Cache`].
pub type LfuCache<K, V, S = RandomState> = Cache<K, V, Lfu, S>;

/// An [`LfuCache`] that threads share through `&self`. Its methods are those of [`Shared`].
pub type SharedLfuCache<K, V, S = RandomState> = Shared<K, V, Lfu, S>;

type List<K, V> = LinkedSlab<K, V, RunId>;

/// Evicts the least frequently used. By default, frequencies never fall.
#[derive(Debug, Clone, Default)]
pub struct Lfu {
    runs: Runs,
    halving_period: Option<usize>,
    uses_since_halving: usize,
}

impl Lfu {
    /// Halves every frequency after each `period` uses; ten times the capacity is a good start.
    ///
    /// Halving rounds down, but not below 1, and leaves the order as it is. It visits every entry,
    /// so it waits for at least as many uses as there are entries, and is O(1) on average.
    ///
    /// ```
    /// use lfu::{Lfu, LfuCache};
    ///
    /// let mut cache = LfuCache::with_policy(100, Lfu::ageing(1_000));
    /// (0..1_000).for_each(|_| _ = cache.put("a", ()));
    /// assert_eq!(cache.frequency("a"), Some(500));
    /// ```
    pub fn ageing(period: usize) -> Self {
        Self { halving_period: Some(period), ..Self::default() }
    }

    /// Moves an entry to the head of the run that is one use above `from`.
    #[inline(always)]
    fn promote<K, V>(&mut self, list: &mut List<K, V>, slot: Slot, from: RunId) {
        let (frequency, mut to) = (self.runs[from].frequency + 1, self.runs[from].higher);
        let mut place = self.runs[to].newest;
        if self.runs[to].frequency != frequency {
            (to, place) = (self.runs.insert_above(from, frequency), self.runs[from].newest);
        }
        if from != SENTINEL {
            self.leave(list, slot, from);
        }
        list.move_before(slot, place);
        *list.mark_mut(slot) = to;
        self.runs[to].newest = Some(slot);
        self.runs[to].len += 1;
        self.count_use(list);
    }

    #[inline(always)]
    fn leave<K, V>(&mut self, list: &List<K, V>, slot: Slot, id: RunId) {
        let run = &mut self.runs[id];
        run.len -= 1;
        if run.len == 0 {
            self.runs.remove(id);
        } else if run.newest == Some(slot) {
            run.newest = list.next(slot);
        }
    }

    #[inline(always)]
    fn count_use<K, V>(&mut self, list: &mut List<K, V>) {
        let Some(period) = self.halving_period else { return };
        self.uses_since_halving += 1;
        if self.uses_since_halving >= period.max(list.len()) {
            self.uses_since_halving = 0;
            self.regroup(list, |frequency| (frequency / 2).max(1));
        }
    }

    /// Makes the runs anew from the list, with each frequency changed by `adjust`.
    #[cold]
    fn regroup<K, V>(&mut self, list: &mut List<K, V>, adjust: impl Fn(u64) -> u64) {
        let old = mem::replace(&mut self.runs, Runs::new());
        let (mut next, mut run) = (list.front(), SENTINEL);
        while let Some(slot) = next {
            let frequency = adjust(old[*list.mark(slot)].frequency);
            if frequency != self.runs[run].frequency {
                run = self.runs.insert_above(SENTINEL, frequency);
                self.runs[run].newest = Some(slot);
            }
            self.runs[run].len += 1;
            *list.mark_mut(slot) = run;
            next = list.next(slot);
        }
    }
}

impl Policy for Lfu {
    type Mark = RunId;

    #[inline(always)]
    fn touch<'a, K, V>(&mut self, list: &'a mut List<K, V>, slot: Slot) -> &'a mut V {
        self.promote(list, slot, *list.mark(slot));
        list.value_mut(slot)
    }

    #[inline(always)]
    fn admit<K, V>(&mut self, list: &mut List<K, V>, slot: Slot) {
        self.promote(list, slot, SENTINEL);
    }

    #[inline(always)]
    fn forget<K, V>(&mut self, list: &List<K, V>, slot: Slot) {
        self.leave(list, slot, *list.mark(slot));
    }

    fn relocate<K, V>(&mut self, list: &mut List<K, V>) {
        self.regroup(list, |frequency| frequency);
    }
}

impl CountsUses for Lfu {
    fn frequency(&self, run: RunId) -> u64 {
        self.runs[run].frequency
    }
}
