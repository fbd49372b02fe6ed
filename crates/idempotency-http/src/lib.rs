//! A tower layer for the `Idempotency-Key` header, as in the IETF's draft.
//!
//! ```
//! use axum::{Router, routing::post};
//! use idempotency_http::{Callers, IdempotencyLayer};
//!
//! let once = IdempotencyLayer::new(Callers::by_header("x-api-key")?);
//! let app: Router = Router::new().route("/charges", post(async || "charged")).layer(once);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | a request with a key | gets |
//! |---|---|
//! | is the first | the handler's response. The handler runs to its end even if the client leaves |
//! | repeats a finished one | the same status, headers and body, with `Idempotent-Replayed: true` |
//! | repeats one that is still running | 409 |
//! | has another method, path, query or body | 422 |
//! | repeats one whose response was too large to keep | 410 |
//! | is too large; has a malformed key, or no caller | 413; 400 |
//! | finds the store down or full; finds its caller's share full | 503; 429 |
//!
//! A `POST` or `PATCH` with no key gets 400. `PUT` and `DELETE` may have one, and on the safe methods
//! it is ignored. [`Finality`] says which responses are kept.
//!
//! Records are in this process, unless you give [`IdempotencyLayer::with_store`] a `RedisStore`, from
//! the cargo feature `redis` or `tls`. A handler runs again if its process ends before it does, or if
//! the store loses its record, as this process's does at a restart. `idempotency-redis` lists the rest.

#![forbid(unsafe_code)]

mod callers;
mod embedded;
mod exchange;
mod finality;
mod key;
mod layer;
mod record;
mod response;
mod unstoppable;

pub use callers::Callers;
pub use embedded::Embedded;
pub use finality::Finality;
pub use idempotency::{ConfigError, Settings as EmbeddedSettings, Token};
#[cfg(feature = "redis")]
pub use idempotency_redis::{Identity, Link, LinkError, RedisStore, Settings};
pub use key::{IdempotencyKey, MAX_KEY_LEN};
pub use layer::{IdempotencyLayer, Idempotent};
pub use response::ResponseBody;
