//! The specs of the `hitcounter` lab. They judge the shipped crate and a learner's attempt alike.

mod basics;
mod edges;
mod model;
mod races;
mod scale;
mod traced;
