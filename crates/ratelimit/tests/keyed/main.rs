//! The specs of the `keyed-limiter` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod races;
mod scale;
mod spy;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod traced;
