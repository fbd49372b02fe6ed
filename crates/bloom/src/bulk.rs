//! Operations on all of a classic filter's bits at once: merging, clearing, estimates and
//! conversions.

use std::fmt;

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{BloomFilter, Error, Item, Shape, SharedFilter};

impl BloomFilter {
    /// Returns the filter's number of bits and of probes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Adds every item of `other`.
    ///
    /// # Errors
    /// If the two filters differ in shape or seed. This filter is then unchanged.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.shape != other.shape || self.seed != other.seed {
            return Err(Error::Incompatible);
        }
        self.words.iter_mut().zip(&other.words).for_each(|(ours, theirs)| *ours |= theirs);
        Ok(())
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// Estimates how many distinct items were inserted, from the number of bits that are set. The
    /// estimate is infinite if every bit is set.
    pub fn estimated_items(&self) -> f64 {
        -(-self.fill_ratio()).ln_1p() * self.shape.bits as f64 / f64::from(self.shape.probes)
    }

    /// Estimates the current false positive rate, from the bits that are set.
    pub fn estimated_rate(&self) -> f64 {
        self.fill_ratio().powf(self.shape.probes.into())
    }

    /// The fraction of the bits that are set.
    fn fill_ratio(&self) -> f64 {
        let set: u64 = self.words.iter().map(|word| u64::from(word.count_ones())).sum();
        set as f64 / self.shape.bits as f64
    }
}

impl<T: Item> Extend<T> for BloomFilter {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| _ = self.insert(item));
    }
}

impl SharedFilter {
    /// Copies the bits into a [`BloomFilter`], which can be saved, merged or asked for estimates.
    /// The copy has every item whose insert finished before this call.
    pub fn snapshot(&self) -> BloomFilter {
        let words = self.words.iter().map(|word| word.load(Relaxed)).collect();
        BloomFilter { shape: self.shape, seed: self.seed, words }
    }
}

/// Makes a filter shareable. This is how to get a `SharedFilter` that is seeded, loaded or merged.
impl From<BloomFilter> for SharedFilter {
    fn from(BloomFilter { shape, seed, words }: BloomFilter) -> Self {
        Self { shape, seed, words: words.into_iter().map(AtomicU64::new).collect() }
    }
}

/// Shows only the shape. The bits may be gigabytes, and the seed may be secret.
impl fmt::Debug for BloomFilter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("BloomFilter").field(&self.shape).finish()
    }
}

impl fmt::Debug for SharedFilter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("SharedFilter").field(&self.shape).finish()
    }
}
