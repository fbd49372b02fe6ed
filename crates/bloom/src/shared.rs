//! The classic Bloom filter with atomic words, for many threads.
//!
//! Bits are only ever set, so no lock is needed: an atomic OR cannot erase another thread's bit.
//! Relaxed ordering is enough, because any synchronisation that tells a thread about an insert also
//! makes that insert's bits visible to it.

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::filter::{all_set, try_filled_vec, word_and_mask};
use crate::{Error, Item, Shape};

/// A Bloom filter that threads share through `&self`, with no lock.
pub struct SharedFilter {
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    pub(crate) words: Vec<AtomicU64>,
}

impl SharedFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    ///
    /// # Errors
    /// If [`Shape::new`] rejects the arguments, or the memory cannot be allocated.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        let shape = Shape::new(items, rate)?;
        Ok(Self { shape, seed: 0, words: try_filled_vec(shape.bits / 64, || AtomicU64::new(0))? })
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    ///
    /// Once this returns, every thread finds the item. If several threads insert the same new item
    /// at once, more than one of them may get `true`.
    #[inline]
    pub fn insert(&self, item: impl Item) -> bool {
        let mut was_new = false;
        for (word, mask) in self.shape.positions(item.hashes(self.seed)).map(word_and_mask) {
            // A write invalidates this cache line on every other core, so skip it if the bit is
            // set.
            if self.words[word].load(Relaxed) & mask == 0 {
                was_new |= self.words[word].fetch_or(mask, Relaxed) & mask == 0;
            }
        }
        was_new
    }

    /// Returns `true` if an insert of the item has finished, and otherwise probably `false`.
    #[inline]
    pub fn contains(&self, item: impl Item) -> bool {
        all_set(self.shape, item.hashes(self.seed), |word| self.words[word].load(Relaxed))
    }
}
