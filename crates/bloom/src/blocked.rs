//! The split-block Bloom filter of Apache Parquet: all of an item's bits lie in one block of 256
//! bits.
//!
//! A lookup therefore reads one cache line, where a classic filter at 1% reads up to seven. The
//! price is that some blocks get more items than others, so the same false positive rate takes more
//! bits: a tenth more at 1%, and twice as many at 0.0001%.

use std::fmt;

use crate::block::{self, Block};
use crate::filter::try_filled_vec;
use crate::shape::{MAX_BITS, check_rate};
use crate::{Error, Item};

/// The size of one block, in bits.
pub(crate) const BLOCK_BITS: u64 = 256;
/// How many items the batch methods hash before they look any of them up.
const BATCH_LEN: usize = 1_024;

/// A split-block Bloom filter, with the same bit layout as Apache Parquet's, and SIMD lookups.
///
/// ```
/// let mut seen = bloom::BlockedFilter::new(1_000, 0.001)?;
/// seen.insert_many(&["a", "b"]);
/// assert_eq!(seen.contains_many(&["a", "z"]), [true, false]);
/// # Ok::<(), bloom::Error>(())
/// ```
///
/// Strings and 64-bit integers hash as Parquet's do. For a 32-bit column, pass
/// `value.to_le_bytes()`.
#[derive(Clone, PartialEq, Eq)]
pub struct BlockedFilter {
    pub(crate) blocks: Vec<Block>,
}

impl BlockedFilter {
    /// Creates an empty filter that has the false positive `rate` once it holds `items` items.
    ///
    /// # Errors
    /// If the rate is not at least 1e-30 and below 1, or the filter would be too large.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        check_rate(rate)?;
        let is_enough = |blocks: u64| expected_rate(items as f64 / blocks as f64) <= rate;
        // The rate has no closed-form inverse, so binary search for the fewest blocks that meet it.
        let mut low = 1;
        let mut high = MAX_BITS / BLOCK_BITS;
        if !is_enough(high) {
            return Err(Error::TooLarge);
        }
        while low < high {
            let middle = low.midpoint(high);
            if is_enough(middle) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(Self { blocks: try_filled_vec(low, Block::default)? })
    }

    /// Returns the item's XXH64 with seed 0, for the methods that take a hash.
    #[inline]
    pub fn hash(item: impl Item) -> u64 {
        item.with_bytes(|bytes| xxhash_rust::xxh64::xxh64(bytes, 0))
    }

    /// Adds an item. Returns `true` if it was certainly new, and `false` if it was probably
    /// present.
    #[inline]
    pub fn insert(&mut self, item: impl Item) -> bool {
        self.insert_hash(Self::hash(item))
    }

    /// Returns `false` if the item was never inserted, and `true` if it probably was.
    #[inline]
    pub fn contains(&self, item: impl Item) -> bool {
        self.contains_hash(Self::hash(item))
    }

    /// [`insert`](Self::insert), for an item's [`hash`](Self::hash).
    #[inline]
    pub fn insert_hash(&mut self, hash: u64) -> bool {
        let index = block::index_of(&self.blocks, hash);
        block::insert(&mut self.blocks[index], hash)
    }

    /// [`contains`](Self::contains), for an item's [`hash`](Self::hash).
    #[inline]
    pub fn contains_hash(&self, hash: u64) -> bool {
        block::contains(&self.blocks[block::index_of(&self.blocks, hash)], hash)
    }

    /// Adds many items, and prefetches their blocks. That is several times faster than single
    /// inserts if the filter is larger than the processor's cache, and gains little otherwise.
    pub fn insert_many(&mut self, items: &[impl Item]) {
        let mut buffer = [0; BATCH_LEN];
        for items in items.chunks(BATCH_LEN) {
            block::insert_each(&mut self.blocks, hash_into(&mut buffer, items));
        }
    }

    /// Calls [`contains`](Self::contains) for each item, and prefetches their blocks.
    pub fn contains_many(&self, items: &[impl Item]) -> Vec<bool> {
        let mut buffer = [0; BATCH_LEN];
        let mut answers = vec![false; items.len()];
        for (items, answers) in items.chunks(BATCH_LEN).zip(answers.chunks_mut(BATCH_LEN)) {
            block::contains_each(&self.blocks, hash_into(&mut buffer, items), answers);
        }
        answers
    }

    /// The number of bits.
    pub fn bits(&self) -> u64 {
        self.blocks.len() as u64 * BLOCK_BITS
    }

    /// Adds every item of `other`.
    ///
    /// # Errors
    /// If the two filters differ in size. This filter is then unchanged.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.bits() != other.bits() {
            return Err(Error::Incompatible);
        }
        let words = self.blocks.iter_mut().flat_map(|block| &mut block.0);
        words.zip(other.words()).for_each(|(ours, theirs)| *ours |= theirs);
        Ok(())
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.blocks.fill(Block::default());
    }

    /// Estimates how many distinct items were inserted, from the number of bits that are set. The
    /// estimate is infinite if every bit is set.
    pub fn estimated_items(&self) -> f64 {
        let set: f64 = self.words().map(|word| f64::from(word.count_ones())).sum();
        let bits = self.bits() as f64;
        (-set / bits).ln_1p() / (-8.0 / bits).ln_1p()
    }

    /// Estimates the current false positive rate, from the bits that are set.
    pub fn estimated_rate(&self) -> f64 {
        let fill_ratios = |block: &Block| block.0.map(|word| f64::from(word.count_ones()) / 32.0);
        let rates = self.blocks.iter().map(|block| fill_ratios(block).iter().product::<f64>());
        rates.sum::<f64>() / self.blocks.len() as f64
    }

    /// The words of all the blocks, in order.
    pub(crate) fn words(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().flat_map(|block| block.0)
    }
}

/// Hashes `items` into the start of `buffer`, and returns that part of it.
#[inline]
fn hash_into<'a>(buffer: &'a mut [u64], items: &[impl Item]) -> &'a [u64] {
    buffer.iter_mut().zip(items).for_each(|(hash, item)| *hash = BlockedFilter::hash(item));
    &buffer[..items.len()]
}

/// The false positive rate when blocks hold `load` items on average. The number of items in one
/// block follows a Poisson distribution, so this sums the rate of a block over that distribution.
fn expected_rate(load: f64) -> f64 {
    // Above this load nearly every bit is set, and `exp(-load)` comes close to underflowing.
    if load > 500.0 {
        return 1.0;
    }
    // The probability that a block holds exactly `items` items, starting from none.
    let mut chance = (-load).exp();
    let mut rate = 0.0;
    for items in 1..1_000 {
        chance *= load / f64::from(items);
        rate += chance * (1.0 - (31.0_f64 / 32.0).powi(items)).powi(8);
    }
    // Only 32 bits of the hash choose the bits, so two items of a block may share them all.
    rate + load / 2.0_f64.powi(32)
}

impl<T: Item> Extend<T> for BlockedFilter {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| _ = self.insert(item));
    }
}

impl fmt::Debug for BlockedFilter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("BlockedFilter").field("bits", &self.bits()).finish()
    }
}
