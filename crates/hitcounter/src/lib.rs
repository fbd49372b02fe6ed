//! Counts hits over a sliding window, in memory that does not depend on traffic.
//!
//! ```
//! let hits = hitcounter::HitCounter::new(300)?; // a hit counts while it is under 300 s old
//! hits.hit(1);
//! hits.hit(2);
//! assert_eq!(hits.count(300), 2);
//! assert_eq!(hits.count(301), 1);
//! # Ok::<(), hitcounter::ConfigError>(())
//! ```
//!
//! | type | takes its time from | counts |
//! |---|---|---|
//! | [`HitCounter`] | timestamps that you pass | one thing |
//! | [`ClockedCounter`] | a clock, in buckets of any width | one thing |
//! | [`KeyedCounter`] | the same | each of many keys, and forgets idle ones |
//!
//! Counts are exact, and stop at `u64::MAX`. A counter takes 16 bytes for each bucket of its window, and
//! a key up to twice that. All three are shared between threads through `&self`.

#![forbid(unsafe_code)]

mod clocked;
mod counter;
mod error;
mod keyed;
mod tally;
mod window;

pub use clock::{Clock, ManualClock, Time};
pub use clocked::{Buckets, ClockedCounter};
pub use counter::HitCounter;
pub use error::ConfigError;
pub use keyed::{DEFAULT_MAX_KEYS, KeyedCounter, TooManyKeys};
