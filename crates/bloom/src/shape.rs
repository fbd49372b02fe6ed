//! How large a filter is, and which of its bits belong to an item.
//!
//! **The idea.** An item sets `k` of `m` bits. After `n` items a share `1 - e^(-kn/m)` is set, and an
//! absent item is a false positive if all its `k` bits are among them. The fewest bits reach a rate
//! `p` when half are set, which takes `k = log2(1/p)` probes and about `1.44 k` bits an item.
//!
//! **The trade-off.** A tenth of the rate costs only 4.8 more bits an item. But nothing can be
//! removed or listed, and the size must be chosen in advance.
//!
//! **Where it fails.** Past its design size the rate climbs steeply, and silently, toward 1.

use crate::Error;

pub(crate) const MAX_BITS: u64 = 1 << 40;
const MIN_RATE: f64 = 1e-30;

/// A filter's bits, and how many of them an item sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub(crate) bits: u64,
    pub(crate) probes: u32,
}

impl Shape {
    /// The smallest shape that holds `items` at a false positive `rate`.
    ///
    /// # Errors
    /// If the rate is not from 1e-30 up to below 1, or the filter would be over 2<sup>40</sup> bits.
    pub fn new(items: usize, rate: f64) -> Result<Self, Error> {
        check_rate(rate)?;
        let probes = (-rate.log2()).round().max(1.0);
        // The rate's formula, solved for m with this whole number of probes.
        let bits = -probes * items as f64 / (-rate.powf(probes.recip())).ln_1p();
        // In a tiny filter the share that is set varies, and a rate is that share to the power k.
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

    /// The number of bits that an item sets.
    pub fn probes(&self) -> u32 {
        self.probes
    }

    /// An item's bits, one for each probe, from its two hashes.
    ///
    /// Kirsch and Mitzenmacher showed that `first + i x second` serves as well as k hashes, in a
    /// large filter. Taken straight modulo a small one, it has only `m^2` patterns, and items that
    /// share one always collide. So each sum is stirred before it is scaled to the bits.
    #[inline]
    pub fn positions(&self, [first, second]: [u64; 2]) -> impl Iterator<Item = u64> {
        let bits = u128::from(self.bits);
        (0..u64::from(self.probes)).map(move |probe| {
            let sum = first.wrapping_add(probe.wrapping_mul(second));
            let stirred = (sum ^ (sum >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            ((u128::from(stirred) * bits) >> 64) as u64
        })
    }
}

/// As a range, so that NaN is refused too.
pub(crate) fn check_rate(rate: f64) -> Result<(), Error> {
    if !(MIN_RATE..1.0).contains(&rate) {
        return Err(Error::Rate);
    }
    Ok(())
}
