//! The least-frequently-used (LFU) policy, in O(1) by frequency buckets, after Shah, Mitra and
//! Matani, "An O(1) algorithm for implementing the LFU cache eviction scheme" (2010).
//!
//! **The idea.** All entries are in one list, sorted by frequency and then by recency, so the entry
//! to evict is always at the back. The entries of one frequency are adjacent, and form a bucket.
//! Each bucket knows its newest entry and the buckets on either side. An access raises a frequency
//! by exactly one, so the entry moves to the front of the next bucket up, or of a new bucket just
//! below that one. Nothing is ever searched.
//!
//! **The trade-off.** A scan cannot evict the hot entries. But a new entry has the lowest
//! frequency, so it may be evicted before it has had a chance to be accessed again.
//!
//! **Where it fails.** A key that was popular yesterday outranks all of today's. [`Lfu::ageing`]
//! corrects that, by halving all frequencies at intervals.

use std::mem;

use exact_cache::EvictionPolicy;
use linked_slab::{LinkedSlab, Slot};

use crate::buckets::{BucketId, Buckets, SENTINEL};

/// The cache's entries, each marked with the bucket that it is in.
type List<K, V> = LinkedSlab<K, V, BucketId>;

/// The policy that evicts the least frequently used entry. By default, frequencies never decrease.
#[derive(Debug, Clone, Default)]
pub struct Lfu {
    buckets: Buckets,
    /// The number of accesses between two halvings of all frequencies. `None` turns ageing off.
    halving_period: Option<usize>,
    accesses_since_halving: usize,
}

impl Lfu {
    /// Creates a policy that halves every frequency after each `period` accesses. Ten times the
    /// capacity is a good period to start with.
    ///
    /// Halving rounds down, but not below 1, and does not change the eviction order. It visits
    /// every entry, so it waits for at least as many accesses as there are entries, which keeps the
    /// amortised cost at O(1).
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

    /// Returns the frequency of the entries in `bucket`.
    pub(crate) fn frequency(&self, bucket: BucketId) -> u64 {
        self.buckets[bucket].frequency
    }

    /// Moves an entry from the bucket `from` to the front of the bucket whose frequency is one
    /// higher, and creates that bucket if there is none. A new entry comes from the sentinel.
    // Forced inline, because as a call this adds about a sixth to the instructions of a hit.
    #[inline(always)]
    fn promote<K, V>(&mut self, list: &mut List<K, V>, slot: Slot, from: BucketId) {
        let frequency = self.buckets[from].frequency + 1;
        let mut to = self.buckets[from].higher;
        let mut successor = self.buckets[to].newest;
        if self.buckets[to].frequency != frequency {
            to = self.buckets.insert_above(from, frequency);
            successor = self.buckets[from].newest;
        }
        if from != SENTINEL {
            self.remove_from_bucket(list, slot, from);
        }
        list.move_before(slot, successor);
        *list.mark_mut(slot) = to;
        self.buckets[to].newest = Some(slot);
        self.buckets[to].len += 1;
        self.age_if_due(list);
    }

    /// Takes an entry out of its bucket, and removes the bucket if that leaves it empty. The entry
    /// itself stays in the list.
    #[inline]
    fn remove_from_bucket<K, V>(&mut self, list: &List<K, V>, slot: Slot, id: BucketId) {
        let bucket = &mut self.buckets[id];
        bucket.len -= 1;
        if bucket.len == 0 {
            self.buckets.remove(id);
        } else if bucket.newest == Some(slot) {
            bucket.newest = list.next(slot);
        }
    }

    /// Counts one access, and halves every frequency if that completes a period.
    #[inline]
    fn age_if_due<K, V>(&mut self, list: &mut List<K, V>) {
        let Some(period) = self.halving_period else { return };
        self.accesses_since_halving += 1;
        if self.accesses_since_halving >= period.max(list.len()) {
            self.accesses_since_halving = 0;
            self.rebuild_buckets(list, |frequency| (frequency / 2).max(1));
        }
    }

    /// Rebuilds all buckets by walking the list, with each frequency changed by `adjust`.
    #[cold]
    fn rebuild_buckets<K, V>(&mut self, list: &mut List<K, V>, adjust: impl Fn(u64) -> u64) {
        let old = mem::replace(&mut self.buckets, Buckets::new());
        let mut next = list.front();
        let mut bucket = SENTINEL;
        while let Some(slot) = next {
            let frequency = adjust(old[*list.mark(slot)].frequency);
            if frequency != self.buckets[bucket].frequency {
                // The walk goes from high frequencies to low, so each new bucket is the lowest.
                bucket = self.buckets.insert_above(SENTINEL, frequency);
                self.buckets[bucket].newest = Some(slot);
            }
            self.buckets[bucket].len += 1;
            *list.mark_mut(slot) = bucket;
            next = list.next(slot);
        }
    }
}

// The first three hooks are forced inline, because as calls they add up to a fifth to the
// instructions of a `get` or a `put`.
impl EvictionPolicy for Lfu {
    type Mark = BucketId;

    #[inline(always)]
    fn on_access<'a, K, V>(&mut self, list: &'a mut List<K, V>, slot: Slot) -> &'a mut V {
        self.promote(list, slot, *list.mark(slot));
        list.value_mut(slot)
    }

    #[inline(always)]
    fn on_insert<K, V>(&mut self, list: &mut List<K, V>, slot: Slot) {
        self.promote(list, slot, SENTINEL);
    }

    #[inline(always)]
    fn on_remove<K, V>(&mut self, list: &List<K, V>, slot: Slot) {
        self.remove_from_bucket(list, slot, *list.mark(slot));
    }

    fn on_relocate<K, V>(&mut self, list: &mut List<K, V>) {
        self.rebuild_buckets(list, |frequency| frequency);
    }
}
