//! Parquet's block: eight 32-bit words, in each of which an item sets one bit.
//!
//! The eight are independent, so the compiler does them as one vector. That needs a shift by a
//! different amount in each lane, which on x86 is AVX2, and so is chosen at run time.

use multiversion::multiversion;
use prefetch_index::prefetch_index;

/// From Parquet's specification.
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
/// How far ahead a batch fetches: enough lookups to cover a trip to memory.
const AHEAD: usize = 32;

/// Aligned, so that it never straddles two cache lines.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Block(pub(crate) [u32; 8]);

impl Block {
    #[inline(always)]
    fn masks(hash: u64) -> [u32; 8] {
        SALTS.map(|salt| 1 << ((hash as u32).wrapping_mul(salt) >> 27))
    }

    #[inline(always)]
    pub(crate) fn contains(&self, hash: u64) -> bool {
        self.0.iter().zip(Self::masks(hash)).fold(0, |clear, (word, mask)| clear | (!word & mask))
            == 0
    }

    #[inline(always)]
    fn insert(&mut self, hash: u64) -> bool {
        let was_new = !self.contains(hash);
        self.0.iter_mut().zip(Self::masks(hash)).for_each(|(word, mask)| *word |= mask);
        was_new
    }
}

#[inline(always)]
pub(crate) fn place(blocks: &[Block], hash: u64) -> usize {
    (((hash >> 32) * blocks.len() as u64) >> 32) as usize
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn contains(block: &Block, hash: u64) -> bool {
    block.contains(hash)
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn insert(block: &mut Block, hash: u64) -> bool {
    block.insert(hash)
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn contains_each(blocks: &[Block], hashes: &[u64], answers: &mut [bool]) {
    hashes.iter().take(AHEAD).for_each(|hash| prefetch(blocks, Some(hash)));
    for (at, (&hash, answer)) in hashes.iter().zip(answers).enumerate() {
        prefetch(blocks, hashes.get(at + AHEAD));
        *answer = blocks[place(blocks, hash)].contains(hash);
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn insert_each(blocks: &mut [Block], hashes: &[u64]) {
    hashes.iter().take(AHEAD).for_each(|hash| prefetch(blocks, Some(hash)));
    for (at, &hash) in hashes.iter().enumerate() {
        prefetch(blocks, hashes.get(at + AHEAD));
        blocks[place(blocks, hash)].insert(hash);
    }
}

#[inline(always)]
fn prefetch(blocks: &[Block], hash: Option<&u64>) {
    if let Some(&hash) = hash {
        prefetch_index(blocks, place(blocks, hash));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chosen_instructions_agree_with_the_portable_ones() {
        let (mut chosen, mut portable) = (Block::default(), Block::default());
        for hash in (1..200_u64).map(|number| number.wrapping_mul(0x9e37_79b9_7f4a_7c15)) {
            assert_eq!(contains(&chosen, hash), portable.contains(hash));
            assert_eq!(insert(&mut chosen, hash), portable.insert(hash));
            assert_eq!(chosen.0, portable.0);
        }
    }
}
