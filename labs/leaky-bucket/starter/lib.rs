//! A rate limiter that smooths traffic. Write `leaky_bucket.rs`.

#![forbid(unsafe_code)]

mod algorithm;
mod decision;
mod error;
mod leaky_bucket;
mod quota;

pub use algorithm::Algorithm;
pub use clock::{Clock, ManualClock, Time};
pub use decision::{Decision, Grant};
pub use error::ConfigError;
pub use leaky_bucket::LeakyBucket;
pub use quota::Quota;
