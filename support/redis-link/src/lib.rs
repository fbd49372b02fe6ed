//! Runs Lua scripts on one Redis server or a cluster, in batches and at most once.
//!
//! The `redis` crate's cluster client retries a request after an I/O error, so a script can run
//! twice. [`Link`] uses that crate for single connections only. It retries a call only after a reply
//! which guarantees that nothing ran: `MOVED`, `ASK`, `TRYAGAIN` or `NOSCRIPT`.
//!
//! ```no_run
//! use std::sync::LazyLock;
//! use redis_link::{Call, Link, Script};
//!
//! static APPEND: LazyLock<Script> = LazyLock::new(|| {
//!     Script::new("local function handle(key, _, payload)
//!         return tostring(redis.call('APPEND', KEYS[key], payload))
//!     end")
//! });
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let link = Link::new("redis://127.0.0.1:6379")?;
//! let call = Call { script: &APPEND, keys: vec!["greeting".into()], payload: b"hi".into() };
//! assert_eq!(link.run(call).await?, b"2");
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod connect;
mod error;
mod link;
mod node;
mod pipeline;
mod routes;
mod script;
mod settings;
mod slots;
mod tag;

pub use error::{Error, ErrorDetail, LinkError};
pub use link::Link;
pub use script::{Call, MAX_KEYS, Script};
pub use settings::{Identity, Settings};
pub use tag::Tag;
