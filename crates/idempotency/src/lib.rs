//! Runs an operation once for each key, however often it is asked; and sagas that undo themselves.
//!
//! Delivery that is at least once, plus this, gives results that are effectively once.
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
//! | succeeds | recorded, for the lifetime | gets the same value |
//! | fails with [`Failure::Final`] | recorded, for the lifetime | gets the same error |
//! | fails otherwise, panics or is cancelled | free | one of them runs its own operation |
//!
//! An operation with several effects should be a saga ([`saga`], [`saga_async`]), run by
//! [`Idempotency::run_saga`], so that it is freed only once they have all been undone.
//!
//! Records live in this process and end with it. Underneath is the [`Store`] protocol, which
//! [`MemoryStore`] implements. [`Lease::run`] runs an operation on any store, such as the one that
//! servers share in `idempotency-redis`.

#![forbid(unsafe_code)]

mod answer;
mod async_saga;
mod key;
mod keyed_saga;
mod leased;
mod memory;
mod name;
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
pub use settings::{ConfigError, Duplicates, Settings};
