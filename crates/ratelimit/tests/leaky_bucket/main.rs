//! The specs of the `leaky-bucket` lab. They run on both the shipped crate and a learner's attempt.
//!
//! `docs/writing-a-lab.md` says what each module holds, and which build it runs in.

mod basics;
#[cfg(any(groundwork_counted, clippy))]
mod costs;
mod deep;
mod edges;
mod model;
mod scale;
#[path = "../support/mod.rs"]
mod support;
