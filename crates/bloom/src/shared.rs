//! The classic filter, with atomic words.
//!
//! Bits are only ever set, so there is nothing to lock: an atomic OR cannot lose another thread's.
//! Relaxed order is enough, because whatever tells a thread of an insert also makes its bits visible.

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::filter::{all_set, filled, word_and_mask};
use crate::{Error, Item, Shape};

/// A Bloom filter that threads share through `&self`, with no lock.
pub struct SharedFilter {
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    pub(crate) words: Vec<AtomicU64>,
}

impl SharedFilter {
    /// An empty filter that holds `items` at a false positive `rate`.
    ///
    /// # Errors
    /// If [`Shape::new`] refuses them, or there is not the memory.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        let shape = Shape::new(items, rate)?;
        Ok(Self { shape, seed: 0, words: filled(shape.bits / 64, || AtomicU64::new(0))? })
    }

    /// Adds an item, and tells whether it was certainly new. Once this returns, every thread finds
    /// it. Of threads that insert one new item at once, more than one may be told that it was new.
    #[inline]
    pub fn insert(&self, item: impl Item) -> bool {
        let mut was_new = false;
        for (word, mask) in self.shape.positions(item.hashes(self.seed)).map(word_and_mask) {
            // A write takes the cache line from every other core, so look first.
            if self.words[word].load(Relaxed) & mask == 0 {
                was_new |= self.words[word].fetch_or(mask, Relaxed) & mask == 0;
            }
        }
        was_new
    }

    /// `false` if no insert of the item has returned, and `true` if one probably has.
    #[inline]
    pub fn contains(&self, item: impl Item) -> bool {
        all_set(self.shape, item.hashes(self.seed), |word| self.words[word].load(Relaxed))
    }
}
