//! Idempotency keys. Read `key.rs` and `answer.rs`, and write `run.rs`.

#![forbid(unsafe_code)]

mod answer;
mod key;
mod run;

pub use answer::{Done, Error, Failure, Origin};
pub use clock::{Clock, ManualClock, Time};
pub use key::{Fingerprint, Key};
pub use run::Idempotency;
