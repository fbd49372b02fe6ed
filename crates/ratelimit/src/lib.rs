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
//! | algorithm | admits | state per key |
//! |---|---|---|
//! | [`TokenBucket`] | a burst at once, then the steady rate (GCRA). Start with this one | 16 bytes |
//! | [`FixedWindow`] | the limit in each calendar window, so twice that across a boundary | 16 bytes |
//! | [`SlidingCounter`] | the limit in any window, by an estimate | 24 bytes |
//! | [`SlidingLog`] | the limit in any window, exactly | 16 bytes per request in the window |
//! | [`LeakyBucket`] | the same requests as a token bucket, but delays them to an even rate | 16 bytes |
//! | [`SmoothBurst`] | everything, with delays; idle time earns a burst (Guava's `SmoothBursty`) | 16 bytes |
//! | [`WarmUp`] | everything, with delays; slowly after idle time (Guava's `SmoothWarmingUp`) | 32 bytes |
//!
//! The last three shape traffic: an allowed request must wait for its [`delay`](Decision::delay)
//! before it goes. [`Keyed::wait`] does that waiting for you. All arithmetic is in integers.
//!
//! | to | use |
//! |---|---|
//! | limit each client separately; limit all callers together | [`Keyed`]; [`Limiter`] |
//! | choose the algorithm at run time | [`Kind`] and [`AnyAlgorithm`] |
//! | enforce 10 per second and 5,000 per day together | [`Stacked`] |
//! | charge a user's limit and their team's limit, both or neither | [`check_all`] |
//! | give some keys a larger quota than others | [`Tiered`] |
//! | change a quota while running | [`Keyed::set_algorithm`] |
//! | wait instead of being refused | [`Keyed::wait`], [`Keyed::wait_async`] |
//! | give quota back | [`Keyed::refund`] |
//! | log or count decisions; set the clock or the cap on keys | [`Builder`] |
//! | limit how many operations run at once (a semaphore) | [`Concurrency`] |

#![forbid(unsafe_code)]

mod algorithm;
mod all;
mod any;
mod available_tokens;
mod builder;
mod concurrency;
mod decision;
mod error;
mod fixed_window;
mod keyed;
mod leaky_bucket;
mod limiter;
mod outage;
mod quota;
mod reconfigure;
mod refund;
mod shard_data;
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
pub use any::{AnyAlgorithm, Kind, State as AnyAlgorithmState};
pub use builder::Builder;
pub use clock::{Clock, ManualClock, Time};
pub use concurrency::{Acquire, Busy, Concurrency, Permit};
pub use decision::{Decision, Grant};
pub use error::ConfigError;
pub use fixed_window::{FixedWindow, State as FixedWindowState};
pub use keyed::{DEFAULT_MAX_KEYS, KeyRef, Keyed};
pub use leaky_bucket::LeakyBucket;
pub use limiter::Limiter;
pub use outage::{OnStoreError, Outcome};
pub use quota::Quota;
pub use reconfigure::Reconfigure;
pub use refund::Refund;
pub use sliding_counter::{SlidingCounter, State as SlidingCounterState};
pub use sliding_log::{SlidingLog, State as SlidingLogState};
pub use smooth_burst::SmoothBurst;
pub use stacked::Stacked;
pub use tiered::Tiered;
pub use token_bucket::{State as TokenBucketState, TokenBucket};
pub use warm_up::{State as WarmUpState, WarmUp};
