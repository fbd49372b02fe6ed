//! Two functions that the linker connects to the code under test.
//!
//! - One counts the basic blocks that run, so that a spec can tell O(1) from O(log n) without a
//!   stopwatch.
//! - The other gives std's `HashMap` the same seeds in every run, so that the same code gets the
//!   same verdict.
//!
//! Exporting a function under a fixed name is `unsafe`, and this is the only crate that does it.
//! Only test programs link it: `cargo xtask ci` checks that no shipped crate does.

#![allow(unsafe_code, reason = "a function that the linker finds by name needs `no_mangle`")]

#[cfg(target_os = "linux")]
mod seeds;
mod steps;

pub use steps::steps_so_far;

/// The environment variable that decides a process's hash seeds on Linux. Without it they are random.
pub const SEED: &str = "GROUNDWORK_SEED";
