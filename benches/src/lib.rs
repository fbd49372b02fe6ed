//! Code that the benchmarks share: inputs, load generators, and a [`Suite`] that turns criterion's
//! timings into ratios.
//!
//! Every timing is identified by three names:
//!
//! - The *case* is what is compared, and is one row of the report.
//! - The *workload* is one input for that case, such as a key type and a size.
//! - The *contender* is the implementation that is timed: ours, or a *peer* from another project.

pub mod caches;
pub mod input;
pub mod load;
pub mod lower_bound;
mod report;
mod suite;

pub use report::{Goal, LOWER_BOUND, OURS};
pub use suite::{Suite, TimingId};
