//! The specs of the `saga` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod world;
