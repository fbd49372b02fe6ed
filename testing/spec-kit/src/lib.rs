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
//! | a reference model | [`check_random_calls`] |
//! | awkward keys | [`Colliding`], [`similar_names`], [`separators`] |
//! | a second process | [`same_in_another_process`] |
//! | threads | [`race`], [`linearizable`] |
//! | time and memory | [`Cost`], [`memory_stays_level`], [`stays_flat`] |

#![forbid(unsafe_code)]

mod answer;
mod cost;
mod faults;
mod keys;
mod linearizability;
mod memory;
mod model;
mod process;
mod race;
mod report;
mod snapshot;
mod stopwatch;
mod thread_number;
mod trace;

pub use answer::{Answer, act, call, expect, note, require};
pub use cost::{Bound, Cost, Round};
pub use faults::{
    catch_injected_panic, during_unwinding, ignoring_panics, inject_panic, unless_it_hangs,
};
pub use keys::{Colliding, Counted, separators, similar_names};
pub use linearizability::{
    Model, Program, Programs, Recorder, Subject, expect_answer, linearizable, linearizable_program,
};
pub use memory::memory_stays_level;
pub use model::check_random_calls;
pub use process::same_in_another_process;
pub use race::{Caller, Workload, race};
pub use report::fail;
#[doc(hidden)]
pub use snapshot::explain_snapshot;
pub use stopwatch::stays_flat;
pub use trace::{clear_trace, transcript};
