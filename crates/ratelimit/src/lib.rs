//! Exact rate limiters: seven algorithms, for one key or for millions.
//!
//! ```
//! use ratelimit::{Keyed, TokenBucket};
//!
//! let limiter = Keyed::new(TokenBucket::new("100/min".parse()?));
//! let decision = limiter.check("client");
//! assert!(decision.allowed);
//! assert_eq!((decision.limit, decision.remaining, decision.retry_after), (100, 99, None));
//! # Ok::<(), ratelimit::ConfigError>(())
//! ```
//!
//! | algorithm | admits | state for a key |
//! |---|---|---|
//! | [`TokenBucket`] | a burst at once, then the steady rate. The one to start with | 16 bytes |
//! | [`FixedWindow`] | the limit in each calendar window, so twice that across a boundary | 16 bytes |
//! | [`SlidingCounter`] | the limit in any window, by an estimate | 24 bytes |
//! | [`SlidingLog`] | the limit in any window, exactly | 16 bytes a live request |
//! | [`LeakyBucket`] | what a token bucket does, but tells each request when to go | 16 bytes |
//! | [`SmoothBurst`] | everything, paced; idle time is saved up | 16 bytes |
//! | [`WarmUp`] | everything, paced; slowly at first after idle time | 32 bytes |
//!
//! The last three answer with a [`delay`](Decision::delay) to wait out, which [`Keyed::wait`] does
//! for you. All arithmetic is in integers.
//!
//! | to | use |
//! |---|---|
//! | limit each client; limit one thing | [`Keyed`]; [`Limiter`] |
//! | choose the algorithm at run time | [`Kind`] and [`AnyAlgorithm`] |
//! | hold 10 a second and 5,000 a day together | [`Stacked`] |
//! | hold a user and their team to a limit each, all or nothing | [`check_all`] |
//! | give some keys more than others | [`Tiered`] |
//! | change a quota while running | [`Keyed::set_algorithm`] |
//! | wait instead of being refused | [`Keyed::wait`], [`Keyed::wait_async`] |
//! | give quota back | [`Keyed::refund`] |
//! | log or count decisions; set the clock or the cap on keys | [`Builder`] |
//! | limit how many run at once | [`Concurrency`] |

#![forbid(unsafe_code)]

mod algorithm;
mod all;
mod any;
mod builder;
mod concurrency;
mod decision;
mod error;
mod fixed_window;
mod keyed;
mod leaky_bucket;
mod level;
mod limiter;
mod newcomers;
mod outage;
mod quota;
mod refund;
mod retune;
mod sliding_counter;
mod sliding_log;
mod smooth_burst;
mod stacked;
mod tiered;
mod token_bucket;
mod wait;
mod warm_up;

pub use algorithm::Algorithm;
pub use all::check_all;
pub use any::{AnyAlgorithm, Kind};
pub use builder::{Builder, DEFAULT_MAX_KEYS};
pub use clock::{Clock, ManualClock, Time};
pub use concurrency::{Acquire, Busy, Concurrency, Permit};
pub use decision::{Decision, Grant};
pub use error::ConfigError;
pub use fixed_window::FixedWindow;
pub use keyed::{KeyRef, Keyed};
pub use leaky_bucket::LeakyBucket;
pub use limiter::Limiter;
pub use outage::{OnStoreError, Outcome};
pub use quota::Quota;
pub use refund::Refund;
pub use retune::Retune;
pub use sliding_counter::SlidingCounter;
pub use sliding_log::SlidingLog;
pub use smooth_burst::SmoothBurst;
pub use stacked::Stacked;
pub use tiered::Tiered;
pub use token_bucket::TokenBucket;
pub use warm_up::WarmUp;
