//! The split-block filter: all of an item's bits lie in one block of 256.
//!
//! A lookup then waits for one cache line and not for seven. The price is that some blocks get more
//! items than others, so a rate takes more bits: a tenth more at 1%, and twice as many at 0.0001%.

use std::fmt;

use crate::block::{self, Block};
use crate::filter::filled;
use crate::shape::{MAX_BITS, check_rate};
use crate::{Error, Item};

pub(crate) const BLOCK_BITS: u64 = 256;
/// Items that a batch hashes before it looks any up.
const BATCH: usize = 1_024;

/// A Bloom filter with the bits of Apache Parquet's, and SIMD lookups.
///
/// ```
/// let mut seen = bloom::BlockedFilter::new(1_000, 0.001)?;
/// seen.insert_many(&["a", "b"]);
/// assert_eq!(seen.contains_many(&["a", "z"]), [true, false]);
/// # Ok::<(), bloom::Error>(())
/// ```
///
/// Strings and 64-bit integers hash as Parquet's do. For a 32-bit column, pass `value.to_le_bytes()`.
#[derive(Clone, PartialEq, Eq)]
pub struct BlockedFilter {
    pub(crate) blocks: Vec<Block>,
}

impl BlockedFilter {
    /// An empty filter that holds `items` at a false positive `rate`.
    ///
    /// # Errors
    /// If the rate is not from 1e-30 up to below 1, or the filter would be too large.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        check_rate(rate)?;
        let is_enough = |blocks: u64| expected_rate(items as f64 / blocks as f64) <= rate;
        let (mut low, mut high) = (1, MAX_BITS / BLOCK_BITS);
        if !is_enough(high) {
            return Err(Error::TooLarge);
        }
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_enough(middle) { (low, middle) } else { (middle + 1, high) };
        }
        Ok(Self { blocks: filled(low, Block::default)? })
    }

    /// The item's XXH64 with seed 0, for the calls that take a hash.
    #[inline]
    pub fn hash(item: impl Item) -> u64 {
        item.with_bytes(|bytes| xxhash_rust::xxh64::xxh64(bytes, 0))
    }

    /// Adds an item, and tells whether it was certainly new.
    #[inline]
    pub fn insert(&mut self, item: impl Item) -> bool {
        self.insert_hash(Self::hash(item))
    }

    /// `false` if the item was never inserted, and `true` if it probably was.
    #[inline]
    pub fn contains(&self, item: impl Item) -> bool {
        self.contains_hash(Self::hash(item))
    }

    /// [`insert`](Self::insert), for an item's [`hash`](Self::hash).
    #[inline]
    pub fn insert_hash(&mut self, hash: u64) -> bool {
        let place = block::place(&self.blocks, hash);
        block::insert(&mut self.blocks[place], hash)
    }

    /// [`contains`](Self::contains), for an item's [`hash`](Self::hash).
    #[inline]
    pub fn contains_hash(&self, hash: u64) -> bool {
        block::contains(&self.blocks[block::place(&self.blocks, hash)], hash)
    }

    /// Adds many items, fetching their blocks ahead. In a large filter this is several times faster.
    pub fn insert_many(&mut self, items: &[impl Item]) {
        let mut buffer = [0; BATCH];
        for items in items.chunks(BATCH) {
            block::insert_each(&mut self.blocks, hash_into(&mut buffer, items));
        }
    }

    /// [`contains`](Self::contains) for each of many items, fetching their blocks ahead.
    pub fn contains_many(&self, items: &[impl Item]) -> Vec<bool> {
        let (mut buffer, mut answers) = ([0; BATCH], vec![false; items.len()]);
        for (items, answers) in items.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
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
    /// If the two differ in size. This one is then unchanged.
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

    /// About how many distinct items went in, from the bits that are set; infinite if all are.
    pub fn estimated_items(&self) -> f64 {
        let (set, bits) =
            (self.words().map(|word| f64::from(word.count_ones())), self.bits() as f64);
        (-set.sum::<f64>() / bits).ln_1p() / (-8.0 / bits).ln_1p()
    }

    /// The chance, as the filter is now, that an absent item is found.
    pub fn estimated_rate(&self) -> f64 {
        let all_set = |block: &Block| block.0.map(|word| f64::from(word.count_ones()) / 32.0);
        let rates = self.blocks.iter().map(|block| all_set(block).iter().product::<f64>());
        rates.sum::<f64>() / self.blocks.len() as f64
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().flat_map(|block| block.0)
    }
}

#[inline]
fn hash_into<'a>(buffer: &'a mut [u64], items: &[impl Item]) -> &'a [u64] {
    buffer.iter_mut().zip(items).for_each(|(hash, item)| *hash = BlockedFilter::hash(item));
    &buffer[..items.len()]
}

/// The rate at a mean of `load` items a block. A block's own count follows Poisson's distribution.
fn expected_rate(load: f64) -> f64 {
    // Beyond this the filter is all but full, and the first term below underflows.
    if load > 500.0 {
        return 1.0;
    }
    let (mut chance, mut rate) = ((-load).exp(), 0.0);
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
