//! Random calls, against a list.

use cache::{Cause, Policy};
use proptest::prelude::*;
use proptest::sample::select;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use spec_kit::{call, expect, note, require};

use crate::{Event, Watched, secs, with_capacity, with_max_weight};

const IDLE: u64 = 12;

#[derive(Debug, Clone, Copy)]
enum Call {
    Get,
    Put { weight: u64, lifetime: u64 },
    Invalidate,
    InvalidateAll,
    Wait(u64),
    Resize(u64),
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    key: u64,
    weight: u64,
    end_of_life: u64,
    used: u64,
}

/// It takes the cache's word for which entries left, and checks that each had reason to.
struct Model {
    cache: Watched,
    /// The least recently used first. Expired entries stay until the listener has been told of them.
    entries: Vec<Entry>,
    now: u64,
    is_one_shard: bool,
    policy: Policy,
    bound: Bound,
}

/// A full cache with no weigher has a path of its own.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Bound {
    Count,
    Weight,
}

impl Model {
    fn new(capacity: u64, shards: usize, policy: Policy, bound: Bound) -> Self {
        let builder = if bound == Bound::Weight {
            with_max_weight(capacity)
        } else {
            with_capacity(capacity)
        };
        let cache = Watched::new(builder.shards(shards).policy(policy).time_to_idle(secs(IDLE)));
        Self { cache, entries: Vec::new(), now: 0, is_one_shard: shards == 1, policy, bound }
    }

    fn is_live(&self, entry: &Entry) -> bool {
        self.now < entry.end_of_life.min(entry.used + IDLE)
    }

    fn live(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| self.is_live(entry))
    }

    fn touch(&mut self, key: u64) -> Option<u64> {
        let position = self.entries.iter().position(|it| it.key == key && self.is_live(it))?;
        let entry = Entry { used: self.now, ..self.entries.remove(position) };
        Some(self.entries.push_mut(entry).weight)
    }

    fn apply(&mut self, what: Call, key: u64) {
        note(format_args!("key {key}: {what:?}"));
        let mut new_entry = None;
        match what {
            Call::Get => expect("get", self.cache.get(&key), self.touch(key)),
            Call::Invalidate => {
                expect("found", self.cache.invalidate(&key), self.live().any(|it| it.key == key));
            }
            Call::Put { weight, lifetime } => {
                let weight = if self.bound == Bound::Weight { weight } else { 1 };
                self.touch(key);
                expect(
                    "stored",
                    self.cache.put_for(key, weight, secs(lifetime)),
                    weight <= self.cache.capacity(),
                );
                new_entry =
                    Some(Entry { key, weight, end_of_life: self.now + lifetime, used: self.now });
            }
            Call::Wait(seconds) => {
                self.now += seconds;
                self.cache.wait(seconds);
            }
            Call::InvalidateAll => self.cache.invalidate_all(),
            Call::Resize(capacity) => self.cache.resize(capacity),
        }
        for event in call("events", || self.cache.events()).0 {
            self.hear(event, what, key, &mut new_entry);
        }
        require(
            !matches!(what, Call::InvalidateAll) || self.entries.is_empty(),
            "no entry",
            "some",
        );
        self.entries.extend(new_entry);
        let mut keys: Vec<_> = self.live().map(|entry| entry.key).collect();
        keys.sort_unstable();
        expect("keys", self.cache.keys(), keys);
        let weight: u64 = self.entries.iter().map(|entry| entry.weight).sum();
        require(weight <= self.cache.capacity(), "a weight within the capacity", weight);
    }

    fn hear(
        &mut self,
        (gone, weight, cause): Event,
        what: Call,
        key: u64,
        new_entry: &mut Option<Entry>,
    ) {
        if cause == Cause::Refused {
            return expect(
                "refused",
                new_entry.take().map(|it| (it.key, it.weight)),
                Some((gone, weight)),
            );
        }
        let position =
            self.entries.iter().position(|entry| (entry.key, entry.weight) == (gone, weight));
        require(position.is_some(), "an event for an entry that was there", gone);
        let entry = self.entries[position.unwrap_or_default()];
        let wanted = self.entries.iter().chain(&*new_entry).map(|it| it.weight).sum::<u64>();
        let is_right = match cause {
            _ if !self.is_live(&entry) => cause == Cause::Expired,
            Cause::Invalidated if matches!(what, Call::InvalidateAll) => true,
            Cause::Invalidated => matches!(what, Call::Invalidate) && gone == key,
            Cause::Replaced => matches!(what, Call::Put { .. }) && gone == key,
            Cause::Evicted if wanted <= self.cache.capacity() => false,
            Cause::Evicted if self.is_one_shard => {
                self.live().count() == self.entries.len()
                    && (self.policy != Policy::Lru || position == Some(0))
            }
            _ => cause == Cause::Evicted,
        };
        require(is_right, "a reason for it to leave so", format_args!("{entry:?} {cause:?}"));
        self.entries.retain(|entry| entry.key != gone);
    }
}

#[test]
fn every_entry_leaves_once_and_for_a_reason() {
    let put = (1..8_u64, 1..30_u64).prop_map(|(weight, lifetime)| Call::Put { weight, lifetime });
    let calls = prop_oneof![
        8 => put,
        6 => Just(Call::Get),
        1 => select(vec![Call::Invalidate, Call::Invalidate, Call::InvalidateAll]),
        3 => (0..8_u64).prop_map(Call::Wait),
        1 => (0..30_u64).prop_map(Call::Resize),
    ];
    let setup = (0..30_u64, select(vec![1, 1, 3]), select(Policy::ALL.to_vec()));
    spec_kit::check_random_calls(setup, (calls, 0..8_u64), |(capacity, shards, policy), calls| {
        for (capacity, bound) in [(capacity, Bound::Weight), (capacity / 4, Bound::Count)] {
            let mut model = Model::new(capacity, shards, policy, bound);
            calls.iter().for_each(|&(what, key)| model.apply(what, key));
        }
    });
}

/// Large enough that the slab grows and shrinks, and that the tree of deadlines has three levels.
#[test]
fn so_it_does_over_five_thousand_calls_on_hundreds_of_keys() {
    let weighed = Policy::ALL.map(|policy| Model::new(500, 1, policy, Bound::Weight));
    for mut model in weighed.into_iter().chain([Model::new(260, 1, Policy::Adaptive, Bound::Count)])
    {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..5_000 {
            let what = match rng.random_range(0..1_000) {
                0 => Call::Resize(rng.random_range(0..600)),
                1 => Call::Wait(IDLE),
                2..15 => Call::Wait(1),
                15..400 => Call::Get,
                _ => {
                    Call::Put { weight: rng.random_range(1..4), lifetime: rng.random_range(1..30) }
                }
            };
            model.apply(what, rng.random_range(0..600));
        }
    }
}
