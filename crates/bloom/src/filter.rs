//! The classic filter: an array of bits.

use crate::{Error, Item, Shape};

/// A set that may say "maybe" to an item that was never inserted, but never "no" to one that was.
#[derive(Clone, PartialEq, Eq)]
pub struct BloomFilter {
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    pub(crate) words: Vec<u64>,
}

impl BloomFilter {
    /// An empty filter that holds `items` at a false positive `rate`.
    ///
    /// # Errors
    /// If [`Shape::new`] refuses them, or there is not the memory.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        Self::with_seed(items, rate, 0)
    }

    /// Like [`new`](Self::new), with a seed for the hash in place of 0.
    ///
    /// # Errors
    /// The same.
    pub fn with_seed(items: usize, rate: f64, seed: u64) -> Result<Self, Error> {
        let shape = Shape::new(items, rate)?;
        Ok(Self { shape, seed, words: filled(shape.bits / 64, || 0)? })
    }

    /// Adds an item, and tells whether it was certainly new.
    #[inline]
    pub fn insert(&mut self, item: impl Item) -> bool {
        let mut was_new = false;
        for (word, mask) in self.shape.positions(item.hashes(self.seed)).map(word_and_mask) {
            was_new |= self.words[word] & mask == 0;
            self.words[word] |= mask;
        }
        was_new
    }

    /// `false` if the item was never inserted, and `true` if it probably was.
    #[inline]
    pub fn contains(&self, item: impl Item) -> bool {
        all_set(self.shape, item.hashes(self.seed), |word| self.words[word])
    }
}

/// Filters up to this size stay in the processor's caches.
const CACHED_BITS: u64 = 1 << 26;

#[inline(always)]
pub(crate) fn all_set(shape: Shape, hashes: [u64; 2], word: impl Fn(usize) -> u64) -> bool {
    let mut bits = shape.positions(hashes).map(|at| word((at / 64) as usize) >> (at % 64));
    // Stopping at the first clear bit is a branch that cannot be predicted. In a small filter that
    // costs more than the reads that it saves, which the processor makes side by side.
    if shape.bits <= CACHED_BITS {
        bits.fold(1, |all, bit| all & bit) == 1
    } else {
        bits.all(|bit| bit & 1 == 1)
    }
}

#[inline]
pub(crate) fn word_and_mask(position: u64) -> (usize, u64) {
    ((position / 64) as usize, 1 << (position % 64))
}

/// `vec!` would abort the process if the memory is not there.
pub(crate) fn filled<T>(len: u64, make: impl FnMut() -> T) -> Result<Vec<T>, Error> {
    let (mut all, len) = (Vec::new(), len.try_into().map_err(|_| Error::TooLarge)?);
    all.try_reserve_exact(len).map_err(|_| Error::TooLarge)?;
    all.resize_with(len, make);
    Ok(all)
}
