//! Runs an operation once per idempotency key, however often it is requested. Also runs sagas, which
//! compensate their completed steps if a later step fails.
//!
//! A client that retries gives at-least-once delivery. Recording each key's result and replaying it
//! to the retries turns that into one effect per request.
//!
//! ```
//! use idempotency::{Idempotency, Key, Origin};
//!
//! let charges = Idempotency::<u32, String>::new();
//! let key = Key::new("customer-7", "order-42").with_payload("amount=100");
//!
//! let first = charges.run(key, || Ok(1001))?;
//! let retry = charges.run(key, || unreachable!("it has run"))?;
//! assert_eq!((first.value, first.origin), (1001, Origin::First));
//! assert_eq!((retry.value, retry.origin), (1001, Origin::Replay));
//! # Ok::<(), idempotency::Error<String>>(())
//! ```
//!
//! | the operation | the key is then | a duplicate that was waiting |
//! |---|---|---|
//! | succeeds | recorded, until its TTL ends | gets the same value |
//! | fails with [`Failure::Final`] | recorded, until its TTL ends | gets the same error |
//! | fails otherwise, panics or is cancelled | free | one of them runs its own operation |
//!
//! Write an operation that has several effects as a saga ([`saga`], [`saga_async`]), and run it with
//! [`Idempotency::run_saga`]. After a failure, its key is then freed only if every completed step
//! has been compensated.
//!
//! [`Idempotency`] keeps its records in this process, so a restart loses them. To share records
//! between servers, use [`Lease::run`] with a shared [`Store`], such as the one in
//! `idempotency-redis`. [`MemoryStore`] is the in-process implementation of that trait.

#![forbid(unsafe_code)]

mod answer;
mod async_saga;
mod key;
mod keyed_saga;
mod leased;
mod map_key;
mod memory;
mod outcome;
mod protocol;
mod run;
mod saga;
mod scopes;
mod settings;

pub use answer::{Done, Error, Failure, Origin};
pub use async_saga::{AsyncSteps, saga_async};
pub use clock::{Clock, ManualClock, Time};
pub use key::{Fingerprint, Key, MAX_KEY_LEN};
pub use leased::{Attempt, Lease, LeaseError};
pub use memory::MemoryStore;
pub use outcome::{Cause, Fault, SagaError, Stopped};
pub use protocol::{Claim, Ownership, Store, Token};
pub use run::Idempotency;
pub use saga::{Steps, saga};
pub use settings::{ConfigError, Duplicates, MemorySettings};
