//! A fast monotonic clock, and a manual one for tests.
//!
//! ```
//! use std::time::Duration;
//! use clock::{Clock, ManualClock, Time};
//!
//! let manual = ManualClock::new();
//! let clock = Clock::from(&manual);
//! manual.advance(Duration::from_secs(5));
//! assert_eq!(clock.now(), Time::from_secs(5));
//! ```

#![forbid(unsafe_code)]

mod source;
mod time;

pub use source::{Clock, ManualClock};
pub use time::Time;
