//! The classic Bloom filter (Bloom, 1970): one array of bits, in which each item sets a few.

use crate::{Error, Item, Shape};

/// A set that can report an item that was never inserted (a false positive), but never misses an
/// item that was.
#[derive(Clone, PartialEq, Eq)]
pub struct BloomFilter {
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    /// The bits, packed 64 to a word.
    pub(crate) words: Vec<u64>,
}

impl BloomFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    ///
    /// # Errors
    /// If [`Shape::new`] rejects the arguments, or the memory cannot be allocated.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        Self::with_seed(items, rate, 0)
    }

    /// Like [`new`](Self::new), but hashes items with `seed` in place of 0.
    ///
    /// # Errors
    /// The same as for [`new`](Self::new).
    pub fn with_seed(items: usize, rate: f64, seed: u64) -> Result<Self, Error> {
        let shape = Shape::new(items, rate)?;
        Ok(Self { shape, seed, words: try_filled_vec(shape.bits / 64, || 0)? })
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    #[inline]
    pub fn insert(&mut self, item: impl Item) -> bool {
        let mut was_new = false;
        for (word, mask) in self.shape.positions(item.hashes(self.seed)).map(word_and_mask) {
            was_new |= self.words[word] & mask == 0;
            self.words[word] |= mask;
        }
        was_new
    }

    /// Returns `false` if the item was never inserted, and `true` if it probably was.
    #[inline]
    pub fn contains(&self, item: impl Item) -> bool {
        all_set(self.shape, item.hashes(self.seed), |word| self.words[word])
    }
}

/// Filters of up to this many bits (8 MiB) are expected to stay in the processor's caches.
const MAX_BITS_IN_CPU_CACHE: u64 = 1 << 26;

/// Whether every bit of the item with these hashes is set. `word` reads the word at an index.
#[inline]
pub(crate) fn all_set(shape: Shape, hashes: [u64; 2], word: impl Fn(usize) -> u64) -> bool {
    let mut bits = shape.positions(hashes).map(|at| word((at / 64) as usize) >> (at % 64));
    // Stopping at the first clear bit takes a branch that the processor cannot predict. In a small
    // filter that costs more than the reads that it saves, so all the bits are read. In a large
    // filter each read waits for main memory, so stopping early is faster.
    if shape.bits <= MAX_BITS_IN_CPU_CACHE {
        bits.fold(1, |all, bit| all & bit) == 1
    } else {
        bits.all(|bit| bit & 1 == 1)
    }
}

/// The index of the word that holds the bit at `position`, and the mask of that bit in the word.
#[inline]
pub(crate) fn word_and_mask(position: u64) -> (usize, u64) {
    ((position / 64) as usize, 1 << (position % 64))
}

/// A `Vec` of `len` values from `make`. If the memory cannot be allocated this returns an error,
/// where `vec!` would abort the process.
pub(crate) fn try_filled_vec<T>(len: u64, make: impl FnMut() -> T) -> Result<Vec<T>, Error> {
    let len = len.try_into().map_err(|_| Error::TooLarge)?;
    let mut all = Vec::new();
    all.try_reserve_exact(len).map_err(|_| Error::TooLarge)?;
    all.resize_with(len, make);
    Ok(all)
}
