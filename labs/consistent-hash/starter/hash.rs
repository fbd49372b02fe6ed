//! The hash function that places keys and virtual nodes on the ring.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

/// A hash function of your own, whose result is the same on every machine and in every run. The
/// standard library's hashers do not promise that.
///
/// You do not need to remember any constants. Any large odd number will do as a multiplier, such as
/// `0x9e37_79b9_7f4a_7c15`.
pub fn hash(bytes: &[u8]) -> u64 {
    todo!()
}
