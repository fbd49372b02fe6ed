//! Locks, atomics and ways of waiting that a model checker can see.
//!
//! In an ordinary build, the locks and atomics here are `std::sync`'s own types. In a build with
//! `--cfg groundwork_loom` or `--cfg groundwork_shuttle` they are that model checker's, so the
//! checker can switch threads at each of them. Neither checker sees a lock taken from `std`.
//!
//! ```
//! use checked_sync::Mutex;
//!
//! let count = Mutex::new(0);
//! *count.lock().unwrap() += 1;
//! assert_eq!(*checked_sync::lock(&count), 1);
//! ```
//!
//! The shipped crates also use what is built on those types:
//!
//! | item | what it is |
//! |---|---|
//! | [`SpinLock`] | a lock for a few nanoseconds of work |
//! | [`Promise`] | one result that many threads or tasks wait for |
//! | [`block_on()`] | runs a future on this thread, so that blocking and async calls share their code |
//! | [`reentrancy`] | detects an operation that is about to wait for its own result |
//! | [`RandomState`] | the hasher for keys that a stranger may choose |
//! | [`UnmixedState`] | a cheaper form of it, for a table that mixes every hash itself |

#![forbid(unsafe_code)]

mod backend;
mod block_on;
mod hasher;
#[cfg(groundwork_loom)]
mod loom_condvar;
mod promise;
pub mod reentrancy;
mod spin_lock;

pub use backend::*;
pub use block_on::{block_on, block_on_for};
pub use hasher::{RandomState, UnmixedState};
pub use promise::{Promise, PromiseFuture};
pub use spin_lock::{SpinGuard, SpinLock};
