//! The specs of the `ratelimit` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod scale;
#[path = "../support/mod.rs"]
mod support;
