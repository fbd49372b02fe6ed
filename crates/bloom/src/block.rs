//! One block of Parquet's split-block Bloom filter: eight 32-bit words. An item sets one bit in
//! each.
//!
//! The eight words are independent, so the compiler handles them as one SIMD vector. That needs a
//! shift by a different amount in each vector element, which on x86 takes AVX2. So `multiversion`
//! compiles each free function here both with and without AVX2, and picks one at run time.

use multiversion::multiversion;
use prefetch_index::prefetch_index;

/// The multipliers that choose an item's bit in each word, from Parquet's specification.
const SALTS: [u32; 8] = [
    0x47b6_137b,
    0x4497_4d91,
    0x8824_ad5b,
    0xa2b7_289d,
    0x7054_95c7,
    0x2df1_424b,
    0x9efc_4947,
    0x5c6b_fb31,
];
/// How many items ahead a batch prefetches its blocks. That many lookups take about as long as one
/// read from main memory.
const PREFETCH_DISTANCE: usize = 32;

/// 256 bits of the filter. It is aligned so that it never straddles two cache lines.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Block(pub(crate) [u32; 8]);

impl Block {
    /// The one bit of each word that belongs to an item, chosen by the low 32 bits of its hash.
    #[inline]
    fn masks(hash: u64) -> [u32; 8] {
        SALTS.map(|salt| 1 << ((hash as u32).wrapping_mul(salt) >> 27))
    }

    /// Whether all eight of the item's bits are set.
    #[inline]
    pub(crate) fn contains(&self, hash: u64) -> bool {
        // All eight words are combined with no early exit, so that the loop can be vectorised.
        let words_and_masks = self.0.iter().zip(Self::masks(hash));
        words_and_masks.fold(0, |missing, (word, mask)| missing | (!word & mask)) == 0
    }

    /// Sets the item's eight bits, and returns whether any of them was clear.
    #[inline]
    fn insert(&mut self, hash: u64) -> bool {
        let was_new = !self.contains(hash);
        self.0.iter_mut().zip(Self::masks(hash)).for_each(|(word, mask)| *word |= mask);
        was_new
    }
}

/// The index of an item's block: the high 32 bits of its hash, scaled to the number of blocks.
#[inline]
pub(crate) fn index_of(blocks: &[Block], hash: u64) -> usize {
    (((hash >> 32) * blocks.len() as u64) >> 32) as usize
}

/// [`Block::contains`], with AVX2 if the processor has it.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn contains(block: &Block, hash: u64) -> bool {
    block.contains(hash)
}

/// [`Block::insert`], with AVX2 if the processor has it.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn insert(block: &mut Block, hash: u64) -> bool {
    block.insert(hash)
}

/// Looks up each hash, and writes the result to the same position of `answers`.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn contains_each(blocks: &[Block], hashes: &[u64], answers: &mut [bool]) {
    hashes.iter().take(PREFETCH_DISTANCE).for_each(|hash| prefetch(blocks, Some(hash)));
    for (at, (&hash, answer)) in hashes.iter().zip(answers).enumerate() {
        prefetch(blocks, hashes.get(at + PREFETCH_DISTANCE));
        *answer = blocks[index_of(blocks, hash)].contains(hash);
    }
}

/// Inserts each hash.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn insert_each(blocks: &mut [Block], hashes: &[u64]) {
    hashes.iter().take(PREFETCH_DISTANCE).for_each(|hash| prefetch(blocks, Some(hash)));
    for (at, &hash) in hashes.iter().enumerate() {
        prefetch(blocks, hashes.get(at + PREFETCH_DISTANCE));
        blocks[index_of(blocks, hash)].insert(hash);
    }
}

/// Starts to load the block of `hash`, if there is a hash, into the processor's cache.
#[inline]
fn prefetch(blocks: &[Block], hash: Option<&u64>) {
    if let Some(&hash) = hash {
        prefetch_index(blocks, index_of(blocks, hash));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chosen_instructions_agree_with_the_portable_ones() {
        let mut chosen = Block::default();
        let mut portable = Block::default();
        for hash in (1..200_u64).map(|number| number.wrapping_mul(0x9e37_79b9_7f4a_7c15)) {
            assert_eq!(contains(&chosen, hash), portable.contains(hash));
            assert_eq!(insert(&mut chosen, hash), portable.insert(hash));
            assert_eq!(chosen.0, portable.0);
        }
    }
}
