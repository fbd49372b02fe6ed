//! A concurrent hash map with a cap on its size, which removes idle entries incrementally.
//!
//! It holds per-key state when clients choose the keys, as in a rate limiter. Keys are spread over
//! shards, each with its own lock (lock striping). A [`Sweeper`] says which values are idle.
//!
//! There is no background thread. About once a second a sweep of all shards falls due, and each
//! ordinary call then does one small step of it. A call sweeps a whole shard only when that shard's
//! table would otherwise have to grow.
//!
//! ```
//! use clock::{Clock, ManualClock, Time};
//! use sharded_map::{ShardedMap, Sweeper};
//!
//! /// Each value is the time at which it expires.
//! struct Deadline;
//! impl Sweeper<Time> for Deadline {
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
pub use shard::Sweeper;
