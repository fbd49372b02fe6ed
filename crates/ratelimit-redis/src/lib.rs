//! Rate limits that many servers share, on Redis or Redis Cluster.
//!
//! ```no_run
//! use ratelimit_redis::{Kind, Limit, Link, RedisLimiter};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let limiter = RedisLimiter::new(Link::new("redis://127.0.0.1:6379")?);
//! let login = Limit::new("login", Kind::TokenBucket, "5/min".parse()?)?;
//!
//! if limiter.check(&login, "203.0.113.7").await.allowed() {
//!     println!("go ahead");
//! }
//! # Ok(())
//! # }
//! ```
//!
//! Each decision is one atomic call of a Lua script, which uses the Redis server's clock. The script
//! gives exactly the same decisions as the algorithm of the same name in [`ratelimit`].
//!
//! A check never returns an error. When Redis fails, each limit follows its [`OnStoreError`]: it
//! falls back on counts in this process, fails open, or fails closed.
//!
//! The cargo feature `tls` adds `rediss://` URLs.

#![forbid(unsafe_code)]

mod limit;
mod limiter;
mod refusals;
mod script;
mod snapshot;
mod wire;

pub use limit::{Limit, LimitError};
pub use limiter::RedisLimiter;
pub use ratelimit::{Decision, Kind, ManualClock, OnStoreError, Outcome, Quota};
pub use redis_link::{Identity, Link, LinkError, Settings};
