//! Jump consistent hash, after Lamping and Veach.

/// The multiplier of the paper's random number generator.
const MULTIPLIER: u64 = 2_862_933_555_777_941_757;

/// The bucket of `key`, from 0 to `buckets - 1`, or `None` if there are none.
///
/// Shares are even with no memory at all, and one more bucket takes only its own share. But only
/// the last bucket can leave. `key` is used as it is: pass text through [`hash`](crate::hash).
///
/// ```
/// assert_eq!(consistent_hash::jump(1, 100), Some(55));
/// ```
pub fn jump(key: u64, buckets: u32) -> Option<u32> {
    let (mut state, mut bucket, mut next) = (key, None, 0_u64);
    // As buckets are added one by one, the key jumps to bucket n with chance 1 / (n + 1). Drawing
    // the next jump directly skips all the buckets at which it stays.
    while next < buckets.into() {
        bucket = Some(next as u32);
        state = state.wrapping_mul(MULTIPLIER).wrapping_add(1);
        let stretch = f64::from(1_u32 << 31) / ((state >> 33) + 1) as f64;
        next = ((next + 1) as f64 * stretch) as u64;
    }
    bucket
}
