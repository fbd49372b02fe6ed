//! Bar charts for the demos, and timing for the labs' `--race` benchmarks.
//!
//! ```
//! demo_kit::chart("Hit ratio", "%", [("small", 25.0), ("large", 75.0)]);
//! ```

#![forbid(unsafe_code)]

pub mod caches;
mod chart;
mod timing;

pub use chart::chart;
pub use timing::{lap, scatter};
