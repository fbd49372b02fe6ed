//! Lookup, insert and removal. Room is made at the back of the list, and the policy keeps the order.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::mem;

use linked_slab::{LinkedSlab, MAX_LEN, Slot};

use crate::{Policy, Put, RandomState};

/// A map of bounded size that makes room by dropping the entry that its policy ranks last.
///
/// `get`, `get_mut`, `put` and the `get_or_insert` methods are uses. Nothing else changes the order.
#[derive(Clone)]
pub struct Cache<K, V, P: Policy, S = RandomState> {
    pub(crate) entries: LinkedSlab<K, V, P::Mark>,
    pub(crate) policy: P,
    pub(crate) hasher: S,
    /// With a capacity of zero, `get_or_insert_with` still needs somewhere to lend its value from.
    pub(crate) on_loan: Option<Box<V>>,
    capacity: usize,
}

impl<K, V, P: Policy> Cache<K, V, P> {
    /// A cache of at most `capacity` entries. Nothing is allocated until the first `put`.
    pub fn new(capacity: usize) -> Self
    where
        P: Default,
    {
        Self::with_policy(capacity, P::default())
    }

    /// Like [`new`](Self::new), with a policy that has settings.
    pub fn with_policy(capacity: usize, policy: P) -> Self {
        Self::with_policy_and_hasher(capacity, policy, RandomState::default())
    }
}

impl<K, V, P: Policy, S> Cache<K, V, P, S> {
    /// Like [`new`](Cache::new), with a hasher of your choice.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self
    where
        P: Default,
    {
        Self::with_policy_and_hasher(capacity, P::default(), hasher)
    }

    /// Like [`new`](Cache::new), with both.
    pub fn with_policy_and_hasher(capacity: usize, policy: P, hasher: S) -> Self {
        Self { entries: LinkedSlab::new(), policy, hasher, on_loan: None, capacity }
    }

    /// The most entries that the cache will hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The keys, from the last that would be evicted to the first.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator {
        self.entries.iter().map(|(key, _)| key)
    }

    /// Removes the next victim.
    pub fn pop(&mut self) -> Option<(K, V)> {
        self.entries.back().map(|victim| self.take(victim))
    }

    /// Changes the capacity, and evicts the entries that no longer fit.
    pub fn resize(&mut self, capacity: usize) {
        while self.len() > capacity {
            self.pop();
        }
        self.capacity = capacity;
        if self.entries.shrink().is_some() {
            self.policy.relocate(&mut self.entries);
        }
    }

    /// The one way out of the cache other than eviction.
    pub(crate) fn take(&mut self, slot: Slot) -> (K, V) {
        self.policy.forget(&self.entries, slot);
        self.entries.remove(slot)
    }

    /// A full cache never comes here, and inlined it would crowd the registers of those paths.
    #[inline(never)]
    fn push(&mut self, hash: u64, key: K, value: V) -> Slot {
        if self.entries.reserve_toward(self.capacity).is_some() {
            self.policy.relocate(&mut self.entries);
        }
        self.entries.push_front(hash, key, value)
    }
}

// The compiler counts each bounds check's panic as code, and would leave these few instructions
// behind a call that costs a fifth of their time. Hence `inline(always)`.
impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> Cache<K, V, P, S> {
    /// The value of `key`. This is a use.
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let slot = self.find(key)?;
        Some(self.policy.touch(&mut self.entries, slot))
    }

    /// The value of `key`. This is not a use.
    #[inline(always)]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.entries.value(slot))
    }

    /// Whether `key` is present. This is not a use.
    #[inline(always)]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(key).is_some()
    }

    /// Stores `value` under `key`. This is a use.
    #[inline(always)]
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        let hash = self.hasher.hash_one(&key);
        match self.entries.find(hash, &key) {
            Some(slot) => {
                Put::Replaced(mem::replace(self.policy.touch(&mut self.entries, slot), value))
            }
            None => self.insert(hash, key, value).1,
        }
    }

    /// Removes `key`, and returns its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let slot = self.find(key)?;
        Some(self.take(slot).1)
    }

    #[inline(always)]
    pub(crate) fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.entries.find(self.hasher.hash_one(key), key)
    }

    /// Adds a key that is known to be absent. There is no slot if it is refused.
    #[inline(always)]
    pub(crate) fn insert(&mut self, hash: u64, key: K, value: V) -> (Option<Slot>, Put<K, V>) {
        let (slot, put) = if self.len() < self.capacity && self.len() < MAX_LEN {
            (self.push(hash, key, value), Put::Inserted)
        } else if let Some(victim) = self.entries.back() {
            self.policy.forget(&self.entries, victim);
            let (slot, key, value) = self.entries.replace_back(hash, key, value);
            (slot, Put::Evicted(key, value))
        } else {
            return (None, Put::Refused(key, value));
        };
        self.policy.admit(&mut self.entries, slot);
        (Some(slot), put)
    }
}
