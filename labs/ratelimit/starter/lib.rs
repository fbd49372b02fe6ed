//! Three rate limiters. Write `token_bucket.rs`, then `fixed_window.rs`, then `sliding_counter.rs`.

#![forbid(unsafe_code)]

mod algorithm;
mod decision;
mod error;
mod fixed_window;
mod quota;
mod sliding_counter;
mod token_bucket;

pub use algorithm::Algorithm;
pub use clock::{Clock, ManualClock, Time};
pub use decision::{Decision, Grant};
pub use error::ConfigError;
pub use fixed_window::FixedWindow;
pub use quota::Quota;
pub use sliding_counter::SlidingCounter;
pub use token_bucket::TokenBucket;
