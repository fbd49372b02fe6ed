//! What every primitive's specs share.
//!
//! A spec makes each call through [`call`], which keeps a trail. When an answer is wrong, or the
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
mod failure;
mod model;
mod race;
mod scale;
mod snapshot;
mod trail;

pub use answer::{Answer, act, call, expect, require};
pub use failure::{catch_injected_panic, fail, inject_panic, unless_it_hangs};
pub use model::agree;
pub use race::{Crowd, Turn, race};
pub use scale::{Counted, stays_flat};
#[doc(hidden)]
pub use snapshot::explain_snapshot;
pub use trail::{note, restart, transcript};
