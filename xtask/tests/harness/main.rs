//! The lab harness from the outside, in temporary copies of the repository.
//!
//! Most of these build attempts, which is slow. `cargo xtask ci` runs them.

mod attempts;
mod failures;
mod practice;
mod sandbox;
