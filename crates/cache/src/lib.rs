//! A concurrent cache with expiry, loading, and an eviction policy that adapts to the workload.
//!
//! ```
//! use std::time::Duration;
//!
//! # fn fetch(id: u64) -> std::io::Result<String> { Ok(format!("user {id}")) }
//! let minute = Duration::from_secs(60);
//! let users = cache::Cache::builder().capacity(10_000).time_to_live(minute).build()?;
//!
//! // Single flight: however many threads ask at once, only one of them fetches.
//! assert_eq!(users.get_or_load(7, || fetch(7))?, "user 7");
//! assert_eq!(users.get(&7).as_deref(), Some("user 7"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It starts no thread: ordinary calls remove expired entries as they go. An option that is not set
//! takes no memory.
//!
//! | to | use |
//! |---|---|
//! | bound it by size, not by count | [`Builder::weigher`] |
//! | expire entries after a time to live (TTL), or when idle | [`Builder::time_to_live`], [`time_to_idle`](Builder::time_to_idle), [`expire_after`](Builder::expire_after), [`Cache::put_for`] |
//! | load a missing key only once (single flight) | [`Cache::get_or_load`], [`Cache::get_or_load_async`] |
//! | be told of each entry that is removed, as a write-back cache must be | [`Builder::listener`], [`Cache::drain`] |
//! | choose what is evicted | [`Policy`] |
//! | free an idle cache's expired entries | [`Cache::sweep`] |
//!
//! To find the policy and the size for your workload, give the simulator a file with one key per
//! line: `cargo run --release -p cache --example simulate -- TRACE --capacity 500,1000`.

#![forbid(unsafe_code)]

mod adaptive;
mod budget;
mod builder;
mod cache;
mod column;
mod deadlines;
mod error;
mod forecast;
mod ghosts;
mod insert;
mod lifetime;
mod listener;
mod load;
mod load_error;
mod policy;
mod shard;
mod statistics;
mod turnover;
mod upkeep;

pub use builder::Builder;
pub use cache::Cache;
pub use checked_sync::UnmixedState as RandomState;
pub use clock::{Clock, ManualClock, Time};
pub use error::ConfigError;
pub use listener::Cause;
pub use load_error::LoadError;
pub use policy::Policy;
pub use statistics::Statistics;
