//! The size of a Bloom filter, and which of its bits belong to an item.
//!
//! **The idea.** Each item sets `k` of the filter's `m` bits; each of those `k` is called a probe.
//! After `n` items, a fraction `1 - e^(-kn/m)` of the bits is set. An absent item is a false
//! positive if all of its `k` bits are among them. A false positive rate `p` takes the fewest bits
//! when half are set, which means `k = log2(1/p)` probes and about `1.44 k` bits per item.
//!
//! **The trade-off.** Dividing the rate by ten costs only 4.8 more bits per item. But items cannot
//! be removed or listed, and the size must be chosen in advance.
//!
//! **Where it fails.** With more items than it was sized for, the rate climbs steeply toward 1, and
//! no call reports an error.

use crate::Error;

pub(crate) const MAX_BITS: u64 = 1 << 40;
const MIN_RATE: f64 = 1e-30;

/// The dimensions of a filter: its number of bits, and how many of them each item sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub(crate) bits: u64,
    pub(crate) probes: u32,
}

impl Shape {
    /// Returns the smallest shape that has the false positive `rate` once it holds `items` items.
    ///
    /// # Errors
    /// If the rate is not at least 1e-30 and below 1, or the filter would be over 2<sup>40</sup>
    /// bits.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        check_rate(rate)?;
        let probes = (-rate.log2()).round().max(1.0);
        // This is `p = (1 - e^(-kn/m))^k` solved for m. The textbook `m = -n ln(p) / (ln 2)^2`
        // gives nearly the same, but assumes that k was not rounded.
        let bits = -probes * items as f64 / (-rate.powf(probes.recip())).ln_1p();
        // In a tiny filter the fraction of set bits varies by chance, and the rate is that fraction
        // to the power k. Two spare bits per probe make up for that.
        let bits = (bits + 2.0 * probes).ceil();
        if bits > MAX_BITS as f64 {
            return Err(Error::TooLarge);
        }
        Ok(Self { bits: (bits as u64).next_multiple_of(64), probes: probes as u32 })
    }

    /// The number of bits.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// The number of bits that each item sets, often called the number of hash functions, or `k`.
    pub fn probes(&self) -> u32 {
        self.probes
    }

    /// Returns the positions of an item's bits, one for each probe, by double hashing.
    ///
    /// Kirsch and Mitzenmacher ("Less Hashing, Same Performance", 2006) showed that in a large
    /// filter, `first + i x second` is as good as k independent hashes. In a small filter of m
    /// bits, that sum modulo m has only `m^2` patterns, and two items with the same pattern always
    /// collide. So the bits of each sum are mixed before it is reduced to a position.
    ///
    /// Saved filters depend on these positions, so the arithmetic must never change.
    #[inline]
    pub fn positions(&self, [first, second]: [u64; 2]) -> impl Iterator<Item = u64> {
        let bits = u128::from(self.bits);
        (0..u64::from(self.probes)).map(move |probe| {
            let sum = first.wrapping_add(probe.wrapping_mul(second));
            let mixed = (sum ^ (sum >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            // Scales a 64-bit value into `0..bits`. It does the job of `% bits` without a division.
            ((u128::from(mixed) * bits) >> 64) as u64
        })
    }
}

/// Rejects a rate that is out of range. Every comparison with NaN is false, so testing that the
/// rate is inside the range also rejects NaN.
pub(crate) fn check_rate(rate: f64) -> Result<(), Error> {
    if !(MIN_RATE..1.0).contains(&rate) {
        return Err(Error::Rate);
    }
    Ok(())
}
