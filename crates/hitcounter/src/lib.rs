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
//! | [`HitCounter`] | timestamps that you pass | one stream of hits |
//! | [`ClockedCounter`] | a clock, in buckets of any width | one stream of hits |
//! | [`KeyedCounter`] | a clock, in buckets of any width | each of many keys; idle keys are removed |
//!
//! Counts are exact, and saturate at `u64::MAX`. A counter takes 16 bytes per bucket of its window,
//! and each key of a [`KeyedCounter`] up to twice that. Threads can share all three types through
//! `&self`.

#![forbid(unsafe_code)]

mod buckets;
mod clocked;
mod counter;
mod error;
mod key_window;
mod keyed;
mod window;

pub use buckets::Buckets;
pub use clock::{Clock, ManualClock, Time};
pub use clocked::ClockedCounter;
pub use counter::HitCounter;
pub use error::ConfigError;
pub use keyed::{DEFAULT_MAX_KEYS, KeyedCounter, TooManyKeys};
