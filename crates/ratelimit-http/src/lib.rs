//! A tower layer for rate limits, with rules that can change while it runs.
//!
//! One line puts a limit on one route:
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
//! Or [`Rules`] apply by route, method, tier or network: all that match, all or nothing.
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
//! | run on a tower server other than axum | insert the peer's `SocketAddr` into them |
//! | limit how many run at once | [`ConcurrencyLayer`] |
//! | decide without tower | [`RuleLimiter::check`] |

#![forbid(unsafe_code)]

mod address;
mod client;
mod concurrency;
mod counts;
mod finding;
mod headers;
mod layer;
mod limiter;
mod path;
#[cfg(feature = "redis")]
mod published;
mod request;
mod rules;
mod source;
mod statistics;
mod table;
mod verdict;

pub use concurrency::{ConcurrencyLayer, ConcurrencyLimit, Permitted};
pub use layer::{RateLimit, RateLimitLayer, Stamped};
pub use limiter::RuleLimiter;
#[cfg(feature = "redis")]
pub use published::{PublishError, publish};
pub use ratelimit::{Clock, Concurrency, Kind, ManualClock, OnStoreError, Quota};
#[cfg(feature = "redis")]
pub use ratelimit_redis::{Identity, Link, LinkError, RedisLimiter, Settings};
pub use request::{NoAddress, Peer, Request, Tier, User};
pub use rules::{KeyPart, MAX_FILE_SIZE, MAX_RULES, Network, Route, Rule, Rules, RulesError};
pub use source::RulesSource;
pub use statistics::{Statistics, Tally};
pub use verdict::Verdict;
