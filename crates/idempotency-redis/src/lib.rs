//! Idempotency keys that many servers share, on Redis or Redis Cluster.
//!
//! ```no_run
//! use idempotency_redis::{Key, Link, RedisIdempotency, RedisStore};
//!
//! # async fn charge(_: &str) -> Result<u32, String> { Ok(1001) }
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let store = RedisStore::new(Link::new("redis://127.0.0.1:6379")?);
//! let charges = RedisIdempotency::<u32, String>::new(store);
//!
//! let key = Key::new("customer-7", "order-42").with_payload("amount=100");
//! let done = charges.run(key, async |attempt| Ok(charge(attempt.key.id).await?)).await?;
//! println!("receipt {}, {:?}", done.value, done.origin);
//! # Ok(())
//! # }
//! ```
//!
//! If Redis cannot be asked, the operation does not run. An effect can still happen twice:
//!
//! - if its run ends between the effect and the record: the process dies, or the future is dropped or panics;
//! - if its lease is not renewed in time and another takes the key over: the process is paused, the
//!   operation blocks its thread, or it cannot reach Redis for two thirds of the lease;
//! - if Redis loses the claim or the record, in a restart or a failover, or by evicting it;
//! - a day later, if Redis was too full to take the result.
//!
//! So pass the [`Attempt`]'s key to whatever has the effect. The cargo feature `tls` adds `rediss://` URLs.

#![forbid(unsafe_code)]

mod run;
mod store;

pub use idempotency::{
    Attempt, ConfigError, Done, Duplicates, Error, Failure, Key, LeaseError, Origin, Token,
};
pub use redis_link::{ConfigError as LinkError, Error as StoreError, Identity, Link, Settings};
pub use run::{MAX_RESULT_SIZE, RedisIdempotency, RunError};
pub use store::RedisStore;
