//! The specs of the `saga` lab. They run on both the shipped crate and a learner's attempt.
//!
//! `docs/writing-a-lab.md` says what each module holds, and which build it runs in.

mod basics;
mod deep;
mod edges;
mod model;
mod plan;
