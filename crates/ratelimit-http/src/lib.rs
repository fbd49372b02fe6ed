//! A tower layer for rate limits, with rules that can change while it runs.
//!
//! To limit one route per client IP address:
//!
//! ```no_run
//! use std::net::SocketAddr;
//! use axum::{Router, routing::post};
//! use ratelimit_http::RateLimitLayer;
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let login = post(async || "welcome").layer(RateLimitLayer::per_ip("5/min")?);
//! let app = Router::new().route("/login", login);
//!
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
//! axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).await?;
//! # Ok(())
//! # }
//! ```
//!
//! For more than that, write [`Rules`], which select requests by route, method, tier or network. Every
//! rule that matches a request applies, and if any of them refuses it, none is charged.
//!
//! ```no_run
//! use ratelimit_http::{RateLimitLayer, RuleLimiter, Rules, RulesSource};
//!
//! # async fn example(app: axum::Router) -> Result<(), Box<dyn std::error::Error>> {
//! let limiter = RuleLimiter::new(Rules::read("rules.toml")?);
//! tokio::spawn(limiter.clone().follow(RulesSource::file("rules.toml")));
//! let app = app.layer(RateLimitLayer::new(limiter));
//! # Ok(())
//! # }
//! ```
//!
//! | to | use |
//! |---|---|
//! | share the counts between servers | `RuleLimiter::on_redis`, with the cargo feature `redis` or `tls` |
//! | run behind a proxy | [`RateLimitLayer::trusted_proxies`], or `trusted_proxies` in the rules |
//! | limit by account or by plan | insert a [`User`] or a [`Tier`] into the request's extensions |
//! | run on a tower server other than axum | insert the peer's `SocketAddr` into the request's extensions |
//! | limit how many requests are in progress at once | [`ConcurrencyLayer`] |
//! | check a request without tower | [`RuleLimiter::check`] |

#![forbid(unsafe_code)]

mod active_rules;
mod address;
mod client;
pub mod concurrency;
mod future;
mod headers;
mod layer;
mod limiter;
mod log;
mod matches;
mod path;
#[cfg(feature = "redis")]
mod published;
mod request;
mod rules;
mod source;
mod statistics;
mod store;
mod verdict;

pub use concurrency::{ConcurrencyLayer, ConcurrencyLimit};
pub use future::ResponseFuture;
pub use layer::{RateLimit, RateLimitLayer};
pub use limiter::RuleLimiter;
#[cfg(feature = "redis")]
pub use published::{PublishError, publish};
pub use ratelimit::{Clock, Concurrency, ConfigError, Kind, ManualClock, OnStoreError, Quota};
#[cfg(feature = "redis")]
pub use ratelimit_redis::{Identity, Limit, LimitError, Link, LinkError, RedisLimiter, Settings};
#[cfg(feature = "redis")]
pub use redis_link::Error as RedisError;
pub use request::{NoAddress, Peer, Request, Tier, User};
pub use rules::{KeyPart, MAX_FILE_SIZE, MAX_RULES, Network, Route, Rule, Rules, RulesError};
pub use source::RulesSource;
pub use statistics::{RuleStatistics, Statistics};
pub use verdict::{ResponseBody, Verdict};
