//! Checks that a type which threads share is linearizable (Herlihy and Wing, 1990): that each call
//! seems to take effect at one instant between its start and its return.
//!
//! [`linearizable`] generates small programs, and runs each under many of shuttle's schedules. A run
//! passes if some order of its calls gives the same answers in the model, where a call that had
//! returned before another started must come first.
//!
//! | file | job |
//! |---|---|
//! | `program.rs` | generates and shrinks programs |
//! | `recorder.rs` | records what happens in one run |
//! | `history.rs` | searches for an order that the model accepts |
//! | `execute.rs` | runs a program's threads under shuttle |
//! | `stall.rs` | one of the schedulers that it uses |

#[cfg(groundwork_shuttle)]
mod execute;
mod history;
mod program;
mod recorder;
#[cfg(groundwork_shuttle)]
mod stall;

#[cfg(groundwork_shuttle)]
use execute::explore;
pub use history::{Model, expect_answer};
pub use program::{Program, Programs, Subject};
pub use recorder::Recorder;

use crate::report::{self, fail, fails_quietly};

/// How many schedules each generated program runs under.
const SCHEDULES: usize = 15;
/// How many a smaller program gets while a failure is shrunk, where a miss would end the shrinking.
const SCHEDULES_WHEN_SHRINKING: usize = 150;

/// Fails the spec if any generated program has a run that the subject's model cannot explain.
pub fn linearizable<S: Subject>(programs: Programs<S>) {
    programs.generate().for_each(|program| linearizable_program(program, SCHEDULES));
}

/// Runs one program under this many schedules, and fails the spec if the model cannot explain a run.
/// The program is first shrunk until no call can be left out of it.
pub fn linearizable_program<S: Subject>(mut program: Program<S>, mut schedules: usize) {
    report::write_field("checker", "shuttle");
    let fails = |program: &Program<S>, schedules| fails_quietly(|| explore(program, schedules));
    if !fails(&program, schedules) {
        return;
    }
    while let Some(smaller) =
        program.smaller().into_iter().find(|smaller| fails(smaller, SCHEDULES_WHEN_SHRINKING))
    {
        program = smaller;
        schedules = SCHEDULES_WHEN_SHRINKING;
    }
    // This run reports the failure.
    explore(&program, schedules);
    fail("the same answers whenever a schedule is repeated", "wrong answers on some runs only");
}

#[cfg(not(groundwork_shuttle))]
fn explore<S: Subject>(_: &Program<S>, _: usize) {
    unreachable!("linearizability is checked under shuttle: run the spec through `cargo xtask`");
}
