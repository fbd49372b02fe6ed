//! The specs of the `keyed-limiter` lab. They run on both the shipped crate and a learner's attempt.
//!
//! `docs/writing-a-lab.md` says what each module holds, and which build it runs in.

mod basics;
mod deep;
mod edges;
#[cfg(any(groundwork_shuttle, clippy))]
mod linearizability;
mod model;
mod races;
mod scale;
mod spy;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod traced;
