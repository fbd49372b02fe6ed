//! What every primitive's specs share.
//!
//! A spec makes each call through [`call`], which adds it to a trace. When an answer is wrong, or the
//! code panics, the failure shows the calls that led there, what was expected and what came back.
//!
//! ```
//! let mut stack = Vec::new();
//! spec_kit::act("push(1)", || stack.push(1));
//! spec_kit::call("pop()", || stack.pop()).is(Some(1));
//! assert_eq!(spec_kit::transcript(), "push(1)\npop() -> Some(1)");
//! ```
//!
//! | layer | entry point |
//! |---|---|
//! | worked examples | [`assert_transcript!`] |
//! | edges | [`call`], [`expect`], [`require`] |
//! | a reference model | [`agree`] |
//! | threads | [`race`] |
//! | scale | [`Counted`], [`stays_flat`] |

#![forbid(unsafe_code)]

mod answer;
mod faults;
mod model;
mod race;
mod report;
mod scale;
mod snapshot;
mod thread_number;
mod trace;

pub use answer::{Answer, act, call, expect, note, require};
pub use faults::{catch_injected_panic, inject_panic, unless_it_hangs};
pub use model::agree;
pub use race::{Crowd, Turn, race};
pub use report::fail;
pub use scale::{Counted, stays_flat};
#[doc(hidden)]
pub use snapshot::explain_snapshot;
pub use trace::{restart, transcript};
