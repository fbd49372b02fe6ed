//! One lock's share of the entries, with their order, weights and deadlines kept in step.

use std::mem;

use clock::Time;
use hashbrown::HashTable;
use linked_slab::{Moves, Slot};

use crate::budget::Credit;
use crate::column::Column;
use crate::deadlines::Deadlines;
use crate::lifetime::Lifetime;
use crate::listener::Departures;
use crate::load::Load;
use crate::policy::{List, Order};
use crate::turnover::{Pace, Progress};
use crate::upkeep::CALLS_A_PATROL;
use crate::{Cause, Policy, Statistics};

/// In this order, so that a hit writes only to the lock's cache line, and a miss or a swap also to the
/// next. Every line that is written has to travel between cores.
#[repr(C)]
pub(crate) struct Shard<K, V> {
    pub(crate) hits: u64,
    pub(crate) calls: u32,
    progress: Progress,
    pub(crate) order: Order,
    pub(crate) misses: u64,
    evictions: u64,
    pub(crate) entries: List<K, V>,
    time_to_idle: Lifetime,
    pub(crate) deadlines: Deadlines,
    pub(crate) weight: u64,
    /// Of its turnover.
    pub(crate) steps: u64,
    weights: Column<1>,
    pub(crate) loads: HashTable<Load<K, V>>,
    /// Under a time to idle: the deadline that no use can put off.
    ends_of_life: Column<{ u64::MAX }>,
    pub(crate) loads_started: u64,
    pub(crate) loads_failed: u64,
    pub(crate) expirations: u64,
}

/// What one call takes out of the shards: entries, the room that they held, and a load that is over.
/// Make it before taking a lock, so that it is dropped after.
pub(crate) struct Takings<'a, K, V> {
    /// First, so that the room is free again by the time that the listener runs.
    pub(crate) credit: Credit<'a>,
    /// Dropping it wakes its waiters.
    pub(crate) ended_load: Option<Load<K, V>>,
    pub(crate) departures: Departures<'a, K, V>,
}

/// What an emptied shard held.
pub(crate) struct Contents<K, V> {
    pub(crate) entries: List<K, V>,
    pub(crate) deadlines: Deadlines,
    /// Dropping them wakes their waiters.
    _loads: HashTable<Load<K, V>>,
}

/// What is stored with a value.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) weight: u64,
    pub(crate) end_of_life: Time,
    pub(crate) now: Time,
}

impl<K, V> Shard<K, V> {
    pub(crate) fn new(index: usize, policy: Policy, time_to_idle: Lifetime) -> Self {
        Self {
            // So that each shard begins its patrols at another.
            calls: index as u32 * CALLS_A_PATROL,
            progress: Progress::default(),
            steps: 0,
            hits: 0,
            misses: 0,
            evictions: 0,
            expirations: 0,
            loads_started: 0,
            loads_failed: 0,
            weight: 0,
            order: Order::new(policy),
            entries: List::new(),
            deadlines: Deadlines::default(),
            time_to_idle,
            weights: Column::default(),
            ends_of_life: Column::default(),
            loads: HashTable::new(),
        }
    }

    pub(crate) fn statistics(&self) -> Statistics {
        let Self { hits, misses, evictions, expirations, .. } = *self;
        let (loads, failed_loads) = (self.loads_started, self.loads_failed);
        Statistics { hits, misses, loads, failed_loads, evictions, expirations }
    }

    #[inline]
    pub(crate) fn weight_of(&self, slot: Slot) -> u64 {
        self.weights.get(slot)
    }

    /// Starts a live entry's time to idle again.
    #[inline(always)]
    pub(crate) fn keep_awake(&mut self, slot: Slot, now: Time) {
        if self.time_to_idle < Lifetime::ENDLESS {
            let end_of_life = Time::from_nanos(self.ends_of_life.get(slot));
            let deadline = end_of_life.min(self.time_to_idle.end(now));
            self.deadlines.set(slot, deadline, self.entries.slots());
        }
    }

    /// A put mostly follows a miss. This starts to fetch all that it will touch, so that the waits overlap.
    #[inline(always)]
    pub(crate) fn expect(&self, hash: u64) {
        if self.evictions > 0
            && let Some(victim) = self.order.expect(&self.entries, hash)
        {
            self.deadlines.prefetch(victim);
        }
    }

    /// Adds an entry whose key is absent and whose room is paid for. `expected_len` is a hint.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        hash: u64,
        key: K,
        value: V,
        terms: Terms,
        expected_len: impl FnOnce() -> usize,
    ) {
        if self.entries.is_full()
            && let Some(moves) = self.entries.reserve_toward(expected_len())
        {
            self.follow(&moves);
        }
        let slot = self.entries.push_front(hash, key, value);
        self.order.admit(&mut self.entries, slot, hash);
        self.set_terms(slot, terms);
    }

    /// Evicts `victim` for a newcomer of the same weight, which gets its slot.
    #[inline]
    pub(crate) fn swap(
        &mut self,
        victim: Slot,
        hash: u64,
        key: K,
        value: V,
        terms: Terms,
    ) -> (K, V, Cause) {
        let cause = self.write_off(victim, Cause::Evicted, terms.now);
        let (slot, old_key, old_value) = self.entries.replace(victim, hash, key, value);
        self.order.admit(&mut self.entries, slot, hash);
        self.set_deadline(slot, terms);
        (old_key, old_value, cause)
    }

    /// Gives back the old value. The difference in weight is the caller's to settle.
    pub(crate) fn replace(&mut self, slot: Slot, value: V, terms: Terms) -> V {
        self.weight -= self.weight_of(slot);
        self.set_terms(slot, terms);
        mem::replace(self.entries.value_mut(slot), value)
    }

    /// Gives the cause that the listener is told.
    #[inline(always)]
    pub(crate) fn remove(
        &mut self,
        slot: Slot,
        cause: Cause,
        now: Time,
        takings: &mut Takings<'_, K, V>,
    ) -> Cause {
        let cause = self.write_off(slot, cause, now);
        self.weight -= self.weight_of(slot);
        takings.credit.add(self.weight_of(slot));
        let (key, value) = self.entries.remove(slot);
        takings.departures.push(key, value, cause);
        cause
    }

    /// Called before an entry is removed to make room.
    #[inline(always)]
    pub(crate) fn count_turnover(&mut self, victim: Slot, pace: &Pace) {
        let more = self.progress.add(self.weight_of(victim), self.weight);
        pace.advance(&mut self.steps, more);
    }

    /// A live entry that is removed leaves its deadline until its slot is reused or it comes up here.
    /// To clear it at once would cost each eviction a miss in the processor's cache.
    #[inline(always)]
    pub(crate) fn find_expired(&mut self, now: Time) -> Option<Slot> {
        loop {
            let slot = self.deadlines.find_expired(now)?;
            if self.entries.is_taken(slot) {
                return Some(slot);
            }
            self.deadlines.set(slot, Time::MAX, 0);
        }
    }

    /// An expired entry if there is one, and else the policy's choice.
    #[inline(always)]
    pub(crate) fn victim(&mut self, now: Time) -> Option<Slot> {
        self.find_expired(now).or_else(|| self.order.victim(&mut self.entries))
    }

    /// Removes up to `limit` expired entries, and tells whether that was all of them.
    pub(crate) fn expire(
        &mut self,
        now: Time,
        limit: usize,
        takings: &mut Takings<'_, K, V>,
    ) -> bool {
        for _ in 0..limit {
            let Some(slot) = self.find_expired(now) else {
                self.shrink();
                return true;
            };
            self.remove(slot, Cause::Expired, now, takings);
        }
        false
    }

    /// Empties it in one step, and gives what it held, to be gone through outside the lock.
    pub(crate) fn take_all(&mut self, credit: &mut Credit<'_>) -> Contents<K, V> {
        credit.add(mem::take(&mut self.weight));
        self.order.reset();
        (self.weights, self.ends_of_life) = Default::default();
        Contents {
            entries: mem::take(&mut self.entries),
            deadlines: mem::take(&mut self.deadlines),
            _loads: mem::take(&mut self.loads),
        }
    }

    /// Only when far emptier than growth leaves it, so that the two never take turns.
    pub(crate) fn shrink(&mut self) {
        if (self.entries.len() + 4) * 4 < self.entries.slots()
            && let Some(moves) = self.entries.shrink()
        {
            self.follow(&moves);
        }
    }

    /// Counts an entry that is about to leave. One whose time is up has expired, whatever the `cause`.
    #[inline(always)]
    fn write_off(&mut self, slot: Slot, cause: Cause, now: Time) -> Cause {
        let cause = if self.deadlines.has_expired(slot, now) { Cause::Expired } else { cause };
        match cause {
            Cause::Evicted => self.evictions += 1,
            Cause::Expired => {
                self.expirations += 1;
                self.deadlines.set(slot, Time::MAX, 0);
            }
            _ => {}
        }
        self.order.forget(&self.entries, slot);
        cause
    }

    #[inline(always)]
    fn set_terms(&mut self, slot: Slot, terms: Terms) {
        self.weight += terms.weight;
        self.weights.set(slot, terms.weight, self.entries.slots());
        self.set_deadline(slot, terms);
    }

    #[inline(always)]
    fn set_deadline(&mut self, slot: Slot, Terms { end_of_life, now, .. }: Terms) {
        let slots = self.entries.slots();
        let mut deadline = end_of_life;
        if self.time_to_idle < Lifetime::ENDLESS {
            self.ends_of_life.set(slot, end_of_life.nanos(), slots);
            deadline = deadline.min(self.time_to_idle.end(now));
        }
        self.deadlines.set(slot, deadline, slots);
    }

    #[cold]
    fn follow(&mut self, moves: &Moves) {
        let slots = self.entries.slots();
        self.order.follow(&mut self.entries, moves);
        self.weights.follow(moves, slots);
        self.ends_of_life.follow(moves, slots);
        self.deadlines.follow(moves, slots);
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn what_a_call_writes_lies_in_two_cache_lines() {
        let (lock, front_len_and_gap) = (8, 12);
        assert!(lock + mem::offset_of!(Shard<u64, u64>, entries) + front_len_and_gap <= 128);
    }
}
