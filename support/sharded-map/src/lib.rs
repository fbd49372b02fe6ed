//! A bounded concurrent map whose idle entries are swept by ordinary calls.
//!
//! It is for state that is kept for each of a stranger's keys. There is no global lock and no thread,
//! and a call does a small step of the sweeping. Only one that would grow a shard's table sweeps it all.
//!
//! ```
//! use clock::{Clock, ManualClock, Time};
//! use sharded_map::{Policy, ShardedMap};
//!
//! /// Each value is the time at which it expires.
//! struct Deadline;
//! impl Policy<Time> for Deadline {
//!     fn is_idle(&self, expiry: &Time, now: Time) -> bool {
//!         *expiry <= now
//!     }
//! }
//!
//! let manual = ManualClock::new();
//! let clock = Clock::from(&manual);
//! let map = ShardedMap::new(1, |_| Deadline);
//! map.with(&7, &clock, |shard| shard.vacancy().unwrap().fill(7, Time::from_secs(1)));
//! assert!(map.with(&8, &clock, |shard| shard.vacancy().is_none())); // full
//! manual.set(Time::from_secs(1));
//! assert!(map.with(&8, &clock, |shard| shard.vacancy().is_some())); // 7 was swept
//! ```

#![forbid(unsafe_code)]

mod map;
mod shard;

pub use map::{Locked, ShardedMap, Vacancy};
pub use shard::Policy;
