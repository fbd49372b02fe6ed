//! A hit counter. Write `counter.rs`.

#![forbid(unsafe_code)]

mod counter;
mod error;

pub use counter::HitCounter;
pub use error::ConfigError;
