//! Jump consistent hash, after Lamping and Veach, "A Fast, Minimal Memory, Consistent Hash
//! Algorithm" (2014).

/// The multiplier of the paper's random number generator.
const MULTIPLIER: u64 = 2_862_933_555_777_941_757;

/// Returns the bucket of `key`, from 0 to `buckets - 1`, or `None` if there are no buckets. This is
/// the jump consistent hash of Lamping and Veach.
///
/// It spreads keys evenly and needs no table, and adding a bucket moves only the keys that the new
/// bucket gets. But buckets are numbered, so only the last can be removed. `key` is not hashed
/// again: pass text through [`hash`](crate::hash) first.
///
/// ```
/// assert_eq!(consistent_hash::jump(1, 100), Some(55));
/// ```
pub fn jump(key: u64, buckets: u32) -> Option<u32> {
    // The key is the seed of a pseudo-random number generator.
    let mut state = key;
    let mut bucket = None;
    let mut next = 0_u64;
    // Imagine adding the buckets one by one: the key moves to bucket n with probability 1 / (n +
    // 1). Each iteration draws the next bucket that it moves to, and so skips all those in between.
    while next < buckets.into() {
        bucket = Some(next as u32);
        state = state.wrapping_mul(MULTIPLIER).wrapping_add(1);
        let jump_factor = f64::from(1_u32 << 31) / ((state >> 33) + 1) as f64;
        next = ((next + 1) as f64 * jump_factor) as u64;
    }
    bucket
}
