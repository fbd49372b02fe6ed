//! A rate limit for each key. Write `keyed.rs`.

#![forbid(unsafe_code)]

mod algorithm;
mod decision;
mod error;
mod keyed;
mod quota;
mod token_bucket;

pub use algorithm::Algorithm;
pub use clock::{Clock, ManualClock, Time};
pub use decision::{Decision, Grant};
pub use error::ConfigError;
pub use keyed::Keyed;
pub use quota::Quota;
pub use token_bucket::TokenBucket;
