//! What the benchmarks share: inputs, and a suite that turns criterion's timings into ratios.

pub mod caches;
pub mod input;
pub mod least;
pub mod load;
mod report;
mod suite;

pub use report::{Goal, LEAST, OURS};
pub use suite::Suite;
