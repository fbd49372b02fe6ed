//! The hash.

/// A hash that is the same on every machine and in every run.
///
/// FNV-1a takes in the bytes, but the last of them reach only a few of its bits. The finaliser of
/// Murmur3 then spreads every bit over all the others.
pub fn hash(bytes: &[u8]) -> u64 {
    let step = |state: u64, byte: &u8| (state ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    avalanche(bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

/// A multiplication carries low bits upward, and a shift brings high bits down.
fn avalanche(mut state: u64) -> u64 {
    for multiplier in [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53] {
        state = (state ^ state >> 33).wrapping_mul(multiplier);
    }
    state ^ state >> 33
}
