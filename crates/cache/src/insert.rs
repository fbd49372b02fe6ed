//! Putting an entry in, and making room for it.

use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use checked_sync::reentrancy::OperationId;
use checked_sync::{SpinGuard, lock};
use clock::Time;
use linked_slab::Slot;

use crate::cache::unlock;
use crate::lifetime::Lifetime;
use crate::listener::Departures;
use crate::shard::{Shard, Takings, Terms};
use crate::{Cache, Cause, Clock};

const FEW: usize = 8;

/// An entry on its way in.
pub(crate) struct Arrival<K, V> {
    hash: u64,
    key: K,
    value: V,
    terms: Terms,
    /// It is stored only if this load has not been called off.
    pub(crate) from_load: Option<OperationId>,
}

/// What is to become of an arrival.
#[derive(Clone, Copy)]
enum Plan {
    Add,
    Update(Slot),
    Refuse,
    /// Its load was called off.
    Discard,
}

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// Stores `value` under `key`, and evicts other entries if it needs room. Counts as an access. If the
    /// key is being loaded, the result of that load is not stored.
    ///
    /// Returns `false` if the entry is heavier than the whole capacity. The key then has no value.
    #[doc(alias = "insert")]
    #[inline]
    pub fn put(&self, key: K, value: V) -> bool {
        let lifetime = self.lifetime_of(&key, &value);
        self.store(self.arrival(self.hasher.hash_one(&key), key, value, lifetime))
    }

    /// Like [`put`](Self::put), but the entry has `lifetime` as its time to live (TTL), in place of the
    /// one that the builder set.
    pub fn put_for(&self, key: K, value: V, lifetime: Duration) -> bool {
        self.clock.get_or_init(Clock::system);
        self.store(self.arrival(self.hasher.hash_one(&key), key, value, lifetime.into()))
    }

    #[inline(always)]
    pub(crate) fn lifetime_of(&self, key: &K, value: &V) -> Lifetime {
        let (own, cap) = (&self.settings.expire_after, self.settings.time_to_live);
        own.as_ref().map_or(cap, |lifetime| cap.min(lifetime(key, value).into()))
    }

    #[inline(always)]
    pub(crate) fn arrival(&self, hash: u64, key: K, value: V, lifetime: Lifetime) -> Arrival<K, V> {
        let weight = self.settings.weigher.as_ref().map_or(1, |weigh| weigh(&key, &value).max(1));
        let now = self.now();
        Arrival {
            hash,
            key,
            value,
            terms: Terms { weight, end_of_life: lifetime.end(now), now },
            from_load: None,
        }
    }

    /// Most puts into a full cache are an even swap, in which no room changes hands.
    #[inline(always)]
    fn store(&self, arrival: Arrival<K, V>) -> bool {
        let mut shard = self.lock(arrival.hash);
        if self.is_an_even_swap(&shard, &arrival)
            && let Some(victim) = self.own_victim(&mut shard, arrival.terms.now)
        {
            self.swap(shard, victim, arrival);
            return true;
        }
        self.place(arrival, shard, &mut self.takings())
    }

    #[inline(always)]
    fn is_an_even_swap(&self, shard: &Shard<K, V>, arrival: &Arrival<K, V>) -> bool {
        self.settings.weigher.is_none()
            && self.budget.is_spent()
            && shard.loads.is_empty()
            && shard.entries.find(arrival.hash, &arrival.key).is_none()
    }

    #[inline(always)]
    fn swap(&self, mut shard: SpinGuard<'_, Shard<K, V>>, victim: Slot, arrival: Arrival<K, V>) {
        let Arrival { hash, key, value, terms, .. } = arrival;
        let departure = shard.swap(victim, hash, key, value, terms);
        let patrol = shard.count_call();
        drop(shard);
        Departures::just(departure, self.settings.listener.as_deref());
        if let Some(turn) = patrol {
            self.patrol(turn, &mut self.takings());
        }
    }

    /// Tells whether it was stored. The lock comes second, so that a panic frees it before the entry.
    #[inline(always)]
    pub(crate) fn place(
        &self,
        arrival: Arrival<K, V>,
        mut shard: SpinGuard<'_, Shard<K, V>>,
        takings: &mut Takings<'_, K, V>,
    ) -> bool {
        let Some(plan) = self.plan(&mut shard, &arrival, takings) else {
            unlock(shard, takings);
            return self.gather_and_place(arrival, takings);
        };
        let patrol = shard.count_call();
        let is_stored = self.carry_out(plan, shard, arrival, takings);
        if let Some(turn) = patrol {
            self.patrol(turn, takings);
        }
        is_stored
    }

    /// For an entry that its own shard cannot, or should not, make room for.
    #[cold]
    fn gather_and_place(&self, arrival: Arrival<K, V>, takings: &mut Takings<'_, K, V>) -> bool {
        let mut cursor = lock(&self.budget.gathering);
        if arrival.terms.weight <= self.capacity() {
            self.gather(arrival.terms.weight, &mut cursor, takings);
        }
        let mut shard = self.lock(arrival.hash);
        let plan = self.plan(&mut shard, &arrival, takings).expect("its room is in hand");
        drop(cursor);
        self.carry_out(plan, shard, arrival, takings)
    }

    /// Makes the room that the plan needs. `None` if this shard alone cannot.
    #[inline(always)]
    fn plan(
        &self,
        shard: &mut Shard<K, V>,
        arrival: &Arrival<K, V>,
        takings: &mut Takings<'_, K, V>,
    ) -> Option<Plan> {
        let Arrival { hash, terms, .. } = *arrival;
        if arrival
            .from_load
            .is_some_and(|id| shard.loads.find(hash, |load| load.id == id).is_none())
        {
            return Some(Plan::Discard);
        }
        let fits = terms.weight <= self.capacity();
        let found = shard.entries.find(hash, &arrival.key);
        let mut old = found.and_then(|slot| keep_for_update(shard, slot, fits, terms.now, takings));
        if !fits {
            return Some(Plan::Refuse);
        }
        self.make_room(shard, &mut old, terms, takings).then(|| old.map_or(Plan::Add, Plan::Update))
    }

    #[inline(always)]
    fn carry_out(
        &self,
        plan: Plan,
        mut shard: SpinGuard<'_, Shard<K, V>>,
        Arrival { hash, key, value, terms, .. }: Arrival<K, V>,
        takings: &mut Takings<'_, K, V>,
    ) -> bool {
        if !shard.loads.is_empty() && !matches!(plan, Plan::Discard) {
            takings.ended_load = shard.take_load(hash, |load| load.key == key);
        }
        match plan {
            Plan::Add => {
                shard.add(hash, key, value, terms, || self.expected_len());
                if terms.weight > 1 {
                    shard.shrink();
                }
                takings.credit.spend(terms.weight);
            }
            Plan::Update(slot) => {
                takings.credit.add(shard.weight_of(slot));
                takings.credit.spend(terms.weight);
                takings.departures.push(key, shard.replace(slot, value, terms), Cause::Replaced);
            }
            Plan::Refuse => takings.departures.push(key, value, Cause::Refused),
            Plan::Discard => {}
        }
        unlock(shard, takings);
        matches!(plan, Plan::Add | Plan::Update(_))
    }

    /// Evicts from this shard alone, and tells whether that was enough.
    #[inline(always)]
    fn make_room(
        &self,
        shard: &mut Shard<K, V>,
        old: &mut Option<Slot>,
        Terms { weight, now, .. }: Terms,
        takings: &mut Takings<'_, K, V>,
    ) -> bool {
        while !takings.credit.reach(weight.saturating_sub(old.map_or(0, |it| shard.weight_of(it))))
        {
            let Some(victim) = self.own_victim(shard, now) else { return false };
            let cause =
                old.take_if(|old| *old == victim).map_or(Cause::Evicted, |_| Cause::Replaced);
            shard.remove(victim, cause, now, takings);
        }
        true
    }

    /// The entry of this shard that is about to leave, unless the room should come from another.
    #[inline(always)]
    fn own_victim(&self, shard: &mut Shard<K, V>, now: Time) -> Option<Slot> {
        let victim = match shard.find_expired(now) {
            None if self.should_give(shard) => shard.order.victim(&mut shard.entries),
            expired => expired,
        }?;
        shard.count_turnover(victim, &self.budget.pace);
        Some(victim)
    }

    /// A shard with few entries has no real choice, and its victim may be the hottest of all.
    #[inline(always)]
    fn should_give(&self, shard: &Shard<K, V>) -> bool {
        let has_a_choice = shard.entries.len() >= FEW || self.shards.len() == 1;
        has_a_choice && !self.budget.pace.is_ahead(shard.steps)
    }

    /// A shard's share, and enough more for nearly all of the chance in hashing.
    fn expected_len(&self) -> usize {
        let share =
            usize::try_from(self.capacity() / self.shards.len() as u64).unwrap_or(usize::MAX);
        share.saturating_add(2 * share.isqrt())
    }
}

/// An update is a use of the entry, and keeps its standing. But one that has expired, or whose new
/// value is refused, leaves.
#[inline(never)]
fn keep_for_update<K, V>(
    shard: &mut Shard<K, V>,
    slot: Slot,
    fits: bool,
    now: Time,
    takings: &mut Takings<'_, K, V>,
) -> Option<Slot> {
    if !fits || shard.deadlines.has_expired(slot, now) {
        shard.remove(slot, Cause::Replaced, now, takings);
        return None;
    }
    shard.order.touch(&mut shard.entries, slot);
    Some(slot)
}
