//! The specs of the `consistent-hash` lab. They run on both the shipped crate and a learner's attempt.
//!
//! `docs/writing-a-lab.md` says what each module holds, and which build it runs in.

mod basics;
#[cfg(any(groundwork_counted, clippy))]
mod costs;
mod deep;
mod edges;
#[cfg(any(groundwork_shuttle, clippy))]
mod linearizability;
mod model;
mod races;
mod scale;
mod shared;
mod threads;
mod traced;
