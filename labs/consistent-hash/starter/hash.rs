//! The hash.

// Delete this line once every `todo!()` is gone.
#![allow(unused_variables, dead_code)]

/// A hash of your own making that is the same on every machine and in every run. std's hashers
/// promise neither.
///
/// You need no constants by heart. Any large odd number will do as a multiplier, such as
/// `0x9e37_79b9_7f4a_7c15`.
pub fn hash(bytes: &[u8]) -> u64 {
    todo!()
}
