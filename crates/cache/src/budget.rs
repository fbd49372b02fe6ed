//! The bound on the whole cache.
//!
//! All the capacity is at all times free, or held by an entry, or in some caller's [`Credit`]. Room is
//! taken before an entry goes in, so the bound is never passed even for a moment. A full cache passes
//! a victim's room straight to the newcomer, so threads only ever read the shared count.

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};
use checked_sync::{Mutex, lock};

use crate::turnover::Pace;

#[derive(Debug)]
pub(crate) struct Budget {
    free: AtomicU64,
    capacity: AtomicU64,
    pub(crate) pace: Pace,
    /// Held by whoever gathers room from several shards, with the shard to try next. Two that each
    /// had half of what they need could otherwise wait for ever.
    pub(crate) gathering: Mutex<usize>,
}

impl Budget {
    pub(crate) fn new(capacity: u64, shards: usize) -> Self {
        Self {
            free: AtomicU64::new(capacity),
            capacity: AtomicU64::new(capacity),
            pace: Pace::new(shards),
            gathering: Mutex::new(0),
        }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> u64 {
        self.capacity.load(Relaxed)
    }

    #[inline]
    pub(crate) fn is_spent(&self) -> bool {
        self.free.load(Relaxed) == 0
    }

    pub(crate) fn used(&self) -> u64 {
        // Room that is being gathered, as for a resize, is neither free nor in use.
        let _gathering = lock(&self.gathering);
        self.capacity().saturating_sub(self.free.load(Relaxed))
    }

    #[inline]
    pub(crate) fn credit(&self) -> Credit<'_> {
        Credit { budget: self, amount: 0 }
    }
}

/// Room that is in one caller's hands. What is left of it is free again when it is dropped.
pub(crate) struct Credit<'a> {
    budget: &'a Budget,
    amount: u64,
}

impl Credit<'_> {
    #[inline]
    pub(crate) fn add(&mut self, weight: u64) {
        self.amount += weight;
    }

    #[inline]
    pub(crate) fn spend(&mut self, weight: u64) {
        self.amount -= weight;
    }

    /// Takes free room until it has `wanted`, and tells whether there was enough.
    #[inline]
    pub(crate) fn reach(&mut self, wanted: u64) -> bool {
        self.amount >= wanted || !self.budget.is_spent() && self.take_free(wanted)
    }

    #[inline]
    fn take_free(&mut self, wanted: u64) -> bool {
        let short = wanted - self.amount;
        let take = |free: u64| (free > 0).then(|| free.saturating_sub(short));
        let free = self.budget.free.fetch_update(Relaxed, Relaxed, take).unwrap_or(0);
        self.amount += free.min(short);
        free >= short
    }

    #[inline]
    pub(crate) fn release(&mut self) {
        if self.amount > 0 {
            self.budget.free.fetch_add(std::mem::take(&mut self.amount), Relaxed);
        }
    }

    /// Changes the capacity. What it loses must be in this credit, and what it gains goes there.
    pub(crate) fn set_capacity(&mut self, capacity: u64) {
        let old = self.budget.capacity.swap(capacity, Relaxed);
        self.amount = self.amount.wrapping_add(capacity).wrapping_sub(old);
    }
}

impl Drop for Credit<'_> {
    #[inline]
    fn drop(&mut self) {
        self.release();
    }
}
