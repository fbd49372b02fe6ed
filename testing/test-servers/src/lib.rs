//! Starts real servers for tests, on free loopback ports, and stops them when they are dropped.
//!
//! A test that needs a server is marked `#[ignore]`, and belongs in a test target named after the
//! program: `redis`, `nginx` or `caddy`. `cargo xtask ci` runs the targets whose program is installed.
//!
//! ```no_run
//! let redis = test_servers::Redis::start();
//! assert_eq!(redis.ask::<String>("PING"), "PONG");
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "tls")]
mod certificates;
mod cluster;
mod http;
mod ports;
mod process;
mod redis;
mod relay;

#[cfg(feature = "tls")]
pub use certificates::Certificates;
pub use cluster::Cluster;
pub use http::{Reply, request};
pub use ports::free_port;
pub use process::{Process, eventually, program};
pub use redis::Redis;
pub use relay::Relay;
