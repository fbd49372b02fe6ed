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
//! The store fails closed: if Redis cannot be reached, the operation does not run. An effect can still
//! happen twice in these cases:
//!
//! - The run ends between the effect and its record, because the process dies or the future panics or
//!   is dropped.
//! - The lease is not renewed in time, and another run takes the key. That happens if the process is
//!   paused, the operation blocks its thread, or Redis is unreachable for two thirds of the lease.
//! - Redis loses the claim or the record, in a restart or a failover, or by evicting it.
//! - Redis was too full to store the result, and a retry comes more than a day later.
//!
//! So pass the [`Attempt`]'s key on to the service that performs the effect, and let it detect a
//! duplicate too.
//!
//! The cargo feature `tls` adds `rediss://` URLs.

#![forbid(unsafe_code)]

mod run;
mod store;

pub use idempotency::{
    Attempt, Claim, ConfigError, Done, Duplicates, Error, Failure, Fingerprint, Key, LeaseError,
    Origin, Ownership, Store, Token,
};
pub use redis_link::{Error as StoreError, ErrorDetail, Identity, Link, LinkError, Settings};
pub use run::{MAX_RESULT_SIZE, RedisIdempotency, RunError};
pub use store::RedisStore;
