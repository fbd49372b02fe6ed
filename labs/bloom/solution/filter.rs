//! A Bloom filter for one thread: an array of bits, in which each item sets a few.
//!
//! Bits are never cleared, so an item that was inserted is always found. An absent item is a false
//! positive if other items happen to have set all of its bits.

use crate::{Error, Item, Shape};

/// A set that can report an item that was never inserted (a false positive), but never misses an
/// item that was.
pub struct BloomFilter {
    shape: Shape,
    /// The bits, packed 64 to a word.
    words: Vec<u64>,
}

impl BloomFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        let shape = Shape::new(items, rate)?;
        let word_count = shape.bits().div_ceil(64) as usize;
        Ok(Self { shape, words: vec![0; word_count] })
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    pub fn insert(&mut self, item: impl Item) -> bool {
        let mut was_new = false;
        for position in self.shape.positions(item.hashes(0)) {
            let (word, mask) = word_and_mask(position);
            was_new |= self.words[word] & mask == 0;
            self.words[word] |= mask;
        }
        was_new
    }

    /// Returns `false` if the item was never inserted, and `true` if it probably was.
    pub fn contains(&self, item: impl Item) -> bool {
        self.shape.positions(item.hashes(0)).all(|position| {
            let (word, mask) = word_and_mask(position);
            self.words[word] & mask != 0
        })
    }
}

/// The index of the word that holds the bit at `position`, and the mask of that bit in the word.
pub(crate) fn word_and_mask(position: u64) -> (usize, u64) {
    ((position / 64) as usize, 1 << (position % 64))
}
