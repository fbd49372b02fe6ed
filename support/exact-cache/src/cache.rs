//! Lookup, insertion, removal and eviction, for `LruCache` and `LfuCache`.
//!
//! The entries are in a [`LinkedSlab`], which is a hash index and a doubly linked list over one
//! array. The index finds a key in O(1). The list holds the eviction order: a full cache evicts the
//! entry at the back. The policy moves an entry when it is accessed, which for LRU is to the front.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::mem;

use linked_slab::{LinkedSlab, MAX_LEN, Slot};

use crate::{EvictionPolicy, Put, RandomState};

/// A map of bounded size that is generic over its eviction policy, `P`.
///
/// `LruCache` and `LfuCache` each wrap one of these, and have the same methods. `put`, `get`,
/// `get_mut` and the `get_or_insert` methods count as an access to their key. No other method
/// changes the eviction order.
#[derive(Clone)]
pub struct Cache<K, V, P: EvictionPolicy, S = RandomState> {
    pub(crate) entries: LinkedSlab<K, V, P::Mark>,
    pub(crate) policy: P,
    pub(crate) hasher: S,
    /// The last value that `get_or_insert_with` made while the capacity was zero. That method
    /// returns a reference, so the value must live somewhere even though it cannot become an entry.
    pub(crate) unstored_value: Option<Box<V>>,
    capacity: usize,
}

impl<K, V, P: EvictionPolicy> Cache<K, V, P> {
    /// Creates a cache of at most `capacity` entries. No memory is allocated until the first `put`.
    pub fn new(capacity: usize) -> Self
    where
        P: Default,
    {
        Self::with_policy(capacity, P::default())
    }

    /// Like [`new`](Self::new), with a policy that you have configured.
    pub fn with_policy(capacity: usize, policy: P) -> Self {
        Self::with_policy_and_hasher(capacity, policy, RandomState::default())
    }
}

impl<K, V, P: EvictionPolicy, S> Cache<K, V, P, S> {
    /// Like [`new`](Cache::new), with a hasher of your choice.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self
    where
        P: Default,
    {
        Self::with_policy_and_hasher(capacity, P::default(), hasher)
    }

    /// Like [`new`](Cache::new), with both a configured policy and a hasher of your choice.
    pub fn with_policy_and_hasher(capacity: usize, policy: P, hasher: S) -> Self {
        Self { entries: LinkedSlab::new(), policy, hasher, unstored_value: None, capacity }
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

    /// The keys. The key that would be evicted next comes last.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator {
        self.entries.iter().map(|(key, _)| key)
    }

    /// Removes and returns the entry that would be evicted next.
    pub fn pop(&mut self) -> Option<(K, V)> {
        self.entries.back().map(|victim| self.remove_slot(victim))
    }

    /// Changes the capacity, and evicts the entries that no longer fit.
    pub fn resize(&mut self, capacity: usize) {
        while self.len() > capacity {
            self.pop();
        }
        self.capacity = capacity;
        if self.entries.shrink().is_some() {
            self.policy.on_relocate(&mut self.entries);
        }
    }

    /// Removes the entry in `slot`, after telling the policy.
    pub(crate) fn remove_slot(&mut self, slot: Slot) -> (K, V) {
        self.policy.on_remove(&self.entries, slot);
        self.entries.remove(slot)
    }

    /// Adds an entry to a cache that is not full, and grows the storage if it must. Storage grows
    /// with the entries, so that a large capacity costs nothing until it is used.
    ///
    /// A full cache never calls this. It is kept out of line so that its code does not take
    /// registers from the paths that a full cache does run.
    #[inline(never)]
    fn push_growing(&mut self, hash: u64, key: K, value: V) -> Slot {
        if self.entries.reserve_toward(self.capacity).is_some() {
            self.policy.on_relocate(&mut self.entries);
        }
        self.entries.push_front(hash, key, value)
    }
}

// `get`, `put` and their two helpers are `inline(always)`. The compiler counts the panic of each
// bounds check as code, and so would not inline them, and the calls would add up to half as many
// instructions again to a hit.
impl<K: Hash + Eq, V, P: EvictionPolicy, S: BuildHasher> Cache<K, V, P, S> {
    /// The value of `key`. Counts as an access.
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let slot = self.find(key)?;
        Some(self.policy.on_access(&mut self.entries, slot))
    }

    /// The value of `key`. Does not count as an access, so the eviction order is unchanged.
    #[inline]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.find(key).map(|slot| self.entries.value(slot))
    }

    /// Whether `key` is present. Does not count as an access.
    #[doc(alias = "contains_key")]
    #[inline]
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.find(key).is_some()
    }

    /// Stores `value` under `key`, and evicts an entry if the key is new and the cache is full.
    /// Counts as an access.
    #[doc(alias = "insert")]
    #[inline(always)]
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        let hash = self.hasher.hash_one(&key);
        match self.entries.find(hash, &key) {
            Some(slot) => {
                Put::Replaced(mem::replace(self.policy.on_access(&mut self.entries, slot), value))
            }
            None => self.insert_new(hash, key, value).1,
        }
    }

    /// Removes `key`, and returns its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let slot = self.find(key)?;
        Some(self.remove_slot(slot).1)
    }

    /// The slot of `key`, if it is present.
    #[inline(always)]
    pub(crate) fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.entries.find(self.hasher.hash_one(key), key)
    }

    /// Adds a key that is known to be absent, and returns its slot. If the cache is full, the new
    /// entry replaces the one at the back of the list. If the capacity is zero, there is no slot.
    #[inline(always)]
    pub(crate) fn insert_new(&mut self, hash: u64, key: K, value: V) -> (Option<Slot>, Put<K, V>) {
        let (slot, put) = if self.len() < self.capacity && self.len() < MAX_LEN {
            (self.push_growing(hash, key, value), Put::Inserted)
        } else if let Some(victim) = self.entries.back() {
            self.policy.on_remove(&self.entries, victim);
            let (slot, key, value) = self.entries.replace_back(hash, key, value);
            (slot, Put::Evicted(key, value))
        } else {
            return (None, Put::Refused(key, value));
        };
        self.policy.on_insert(&mut self.entries, slot);
        (Some(slot), put)
    }
}
