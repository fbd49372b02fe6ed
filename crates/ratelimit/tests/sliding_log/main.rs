//! The specs of the `sliding-log` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod scale;
#[path = "../support/mod.rs"]
mod support;
