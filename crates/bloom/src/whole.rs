//! What concerns a classic filter as a whole: merging, estimates and conversions.

use std::fmt;

use checked_sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{BloomFilter, Error, Item, Shape, SharedFilter};

impl BloomFilter {
    /// Its size and probes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Adds every item of `other`.
    ///
    /// # Errors
    /// If the two differ in shape or seed. This one is then unchanged.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if (self.shape, self.seed) != (other.shape, other.seed) {
            return Err(Error::Incompatible);
        }
        self.words.iter_mut().zip(&other.words).for_each(|(ours, theirs)| *ours |= theirs);
        Ok(())
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// About how many distinct items went in, from the bits that are set; infinite if all are.
    pub fn estimated_items(&self) -> f64 {
        -(-self.share_set()).ln_1p() * self.shape.bits as f64 / f64::from(self.shape.probes)
    }

    /// The chance, as the filter is now, that an absent item is found.
    pub fn estimated_rate(&self) -> f64 {
        self.share_set().powf(self.shape.probes.into())
    }

    fn share_set(&self) -> f64 {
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
    /// A plain copy, to save, merge or estimate. It has every insert that had returned before.
    pub fn snapshot(&self) -> BloomFilter {
        let words = self.words.iter().map(|word| word.load(Relaxed)).collect();
        BloomFilter { shape: self.shape, seed: self.seed, words }
    }
}

/// Shares a filter that was seeded, loaded or merged.
impl From<BloomFilter> for SharedFilter {
    fn from(BloomFilter { shape, seed, words }: BloomFilter) -> Self {
        Self { shape, seed, words: words.into_iter().map(AtomicU64::new).collect() }
    }
}

/// Neither the bits, which may be gigabytes, nor the seed, which may be secret.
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
