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
//! | a request with a key that | gets |
//! |---|---|
//! | is the first | the handler's response. The handler runs to its end even if the client disconnects |
//! | repeats a finished request | the same status, headers and body, with `Idempotent-Replayed: true` |
//! | repeats a request that is still running | 409 |
//! | reuses the key with another method, path, query or body | 422 |
//! | repeats a request whose response was too large to store | 410 |
//! | has a body that is too large | 413 |
//! | has a malformed key, or no identified caller | 400 |
//! | finds the store down or full | 503 |
//! | finds its caller's share of the store full | 429 |
//!
//! A `POST` or `PATCH` with no key gets 400. A key is optional on `PUT` and `DELETE`, and is ignored on
//! safe methods such as `GET`. [`Finality`] says which responses are stored and replayed.
//!
//! Records are kept in this process by default. To share them between servers, enable the cargo feature
//! `redis` (or `tls`), and give [`IdempotencyLayer::with_store`] a `RedisStore`.
//!
//! A retry runs the handler again if the process ended while the handler was running, or if the store
//! has lost the record, as the in-process store does at a restart. The docs of `idempotency-redis` list
//! the other cases.

#![forbid(unsafe_code)]

mod callers;
mod embedded;
mod finality;
mod key;
mod keyed_request;
mod layer;
mod record;
mod response;
mod spawn_on_drop;

pub use callers::Callers;
pub use embedded::Embedded;
pub use finality::Finality;
pub use idempotency::{
    Claim, Clock, ConfigError, Duplicates, Fingerprint, Key, ManualClock, MemorySettings,
    Ownership, Store, Token,
};
#[cfg(feature = "redis")]
pub use idempotency_redis::{
    ErrorDetail, Identity, Link, LinkError, RedisStore, Settings, StoreError,
};
pub use key::{IdempotencyKey, MAX_HEADER_KEY_LEN};
pub use layer::{IdempotencyLayer, Idempotent, ResponseFuture};
pub use response::ResponseBody;
