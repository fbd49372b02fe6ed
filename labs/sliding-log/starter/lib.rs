//! A rate limiter that is exact over every interval. Write `sliding_log.rs`.

#![forbid(unsafe_code)]

mod algorithm;
mod decision;
mod error;
mod quota;
mod sliding_log;

pub use algorithm::Algorithm;
pub use clock::{Clock, ManualClock, Time};
pub use decision::{Decision, Grant};
pub use error::ConfigError;
pub use quota::Quota;
pub use sliding_log::SlidingLog;
