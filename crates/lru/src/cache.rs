//! The policy: a use moves an entry to the front, and room is made at the back.
//!
//! **The idea.** A hash index finds an entry in O(1) but knows no order. A doubly linked list keeps
//! order, and moves an entry in O(1), but cannot find one. [`LinkedSlab`] is both over the same
//! entries, so each key is stored once and need not be `Clone`.
//!
//! **The trade-off.** Exact order means that every read is a write. That is why `get` takes
//! `&mut self`, and why a read-write lock is of no help to threads that share the cache.
//!
//! **Where it fails.** One scan over more keys than fit flushes everything that was hot, and a
//! loop one key longer than the capacity never hits at all.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::mem;

use linked_slab::{LinkedSlab, MAX_LEN, Slot};

use crate::{Put, RandomState};

/// A map of bounded size that makes room by dropping the entry used longest ago.
///
/// `get`, `get_mut`, `put` and the `get_or_insert` methods are uses. Nothing else changes the order.
#[derive(Clone)]
pub struct LruCache<K, V, S = RandomState> {
    /// Newest at the front.
    pub(crate) entries: LinkedSlab<K, V>,
    pub(crate) hasher: S,
    /// With a capacity of zero, `get_or_insert_with` still needs somewhere to lend its value from.
    pub(crate) on_loan: Option<Box<V>>,
    capacity: usize,
}

impl<K, V> LruCache<K, V> {
    /// A cache of at most `capacity` entries. Nothing is allocated until the first `put`.
    pub fn new(capacity: usize) -> Self {
        Self::with_hasher(capacity, RandomState::default())
    }
}

impl<K, V, S> LruCache<K, V, S> {
    /// Like [`new`](LruCache::new), with a hasher of your choice.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { entries: LinkedSlab::new(), hasher, on_loan: None, capacity }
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

    /// The keys, from the most recently used to the least.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator {
        self.entries.iter().map(|(key, _)| key)
    }

    /// Removes the least recently used entry.
    pub fn pop(&mut self) -> Option<(K, V)> {
        let oldest = self.entries.back()?;
        Some(self.entries.remove(oldest))
    }

    /// Changes the capacity, and drops the least recently used entries that no longer fit.
    pub fn resize(&mut self, capacity: usize) {
        while self.len() > capacity {
            self.pop();
        }
        self.capacity = capacity;
        self.entries.shrink();
    }
}

// The compiler counts each bounds check's panic as code, and would leave these few instructions
// behind a call that costs a fifth of their time. Hence `inline(always)`.
impl<K: Hash + Eq, V, S: BuildHasher> LruCache<K, V, S> {
    /// The value of `key`, which becomes the most recently used.
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let slot = self.find(key)?;
        Some(self.entries.move_to_front(slot))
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

    /// Stores `value` under `key`, which becomes the most recently used.
    #[inline(always)]
    pub fn put(&mut self, key: K, value: V) -> Put<K, V> {
        let hash = self.hasher.hash_one(&key);
        match self.entries.find(hash, &key) {
            Some(slot) => Put::Replaced(mem::replace(self.entries.move_to_front(slot), value)),
            None => self.insert(hash, key, value),
        }
    }

    /// Removes `key`, and returns its value.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let slot = self.find(key)?;
        Some(self.entries.remove(slot).1)
    }

    #[inline(always)]
    pub(crate) fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.entries.find(self.hasher.hash_one(key), key)
    }

    /// Adds a key that is known to be absent.
    #[inline(always)]
    pub(crate) fn insert(&mut self, hash: u64, key: K, value: V) -> Put<K, V> {
        if self.len() < self.capacity && self.len() < MAX_LEN {
            self.entries.push_front(hash, key, value, self.capacity);
            return Put::Inserted;
        }
        if self.is_empty() {
            return Put::Refused(key, value);
        }
        let (key, value) = self.entries.replace_back(hash, key, value);
        Put::Evicted(key, value)
    }
}
