//! Sagas. Read `outcome.rs`, and write `saga.rs`.

#![forbid(unsafe_code)]

mod outcome;
mod saga;

pub use outcome::{Cause, Fault, SagaError, Stopped};
pub use saga::{Steps, saga};
