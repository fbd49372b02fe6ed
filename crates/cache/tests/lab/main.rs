//! The specs of the `single-flight` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod races;
mod scale;
mod threads;
mod traced;
