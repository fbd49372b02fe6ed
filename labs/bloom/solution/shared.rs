//! A lock-free Bloom filter for many threads: the same array of bits, in atomic words.
//!
//! Bits are only ever set, so no lock is needed: an atomic OR cannot erase another thread's bit.
//! Relaxed ordering is enough, because any synchronisation that tells a thread about an insert also
//! makes that insert's bits visible to it.

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::filter::word_and_mask;
use crate::{Error, Item, Shape};

/// A filter that threads share through `&self`. Once an insert returns, every thread finds the
/// item.
pub struct SharedFilter {
    shape: Shape,
    /// The bits, packed 64 to a word.
    words: Vec<AtomicU64>,
}

impl SharedFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        let shape = Shape::new(items, rate)?;
        let words = (0..shape.bits().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Ok(Self { shape, words })
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    pub fn insert(&self, item: impl Item) -> bool {
        let mut was_new = false;
        for position in self.shape.positions(item.hashes(0)) {
            let (word, mask) = word_and_mask(position);
            // `fetch_or` sets the bit and returns the old word in one atomic step.
            let old = self.words[word].fetch_or(mask, Relaxed);
            was_new |= old & mask == 0;
        }
        was_new
    }

    /// Returns `false` if the item was never inserted, and `true` if it probably was.
    pub fn contains(&self, item: impl Item) -> bool {
        self.shape.positions(item.hashes(0)).all(|position| {
            let (word, mask) = word_and_mask(position);
            self.words[word].load(Relaxed) & mask != 0
        })
    }
}
