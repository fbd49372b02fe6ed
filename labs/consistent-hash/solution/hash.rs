//! The hash function that places keys and virtual nodes on the ring.

/// A hash function whose result is the same on every machine and in every run.
///
/// FNV-1a combines the bytes, but the last bytes affect only a few bits of its result. The
/// finaliser of MurmurHash3 then gives it avalanche: every input bit affects every output bit.
pub fn hash(bytes: &[u8]) -> u64 {
    let step = |state: u64, byte: &u8| (state ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    avalanche(bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

/// The finaliser of MurmurHash3. Each multiplication carries low bits upward, and each shift brings
/// high bits down.
fn avalanche(mut state: u64) -> u64 {
    for multiplier in [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53] {
        state = (state ^ state >> 33).wrapping_mul(multiplier);
    }
    state ^ state >> 33
}
