//! What a saga is. A step is a pair: how its action behaves, and how its undo does.

use spec_kit::expect;

use crate::plan::Behaviour::{Fails, Succeeds};
use crate::plan::run;

/// When every step succeeds, each gets the value before it, and nothing is undone.
#[test]
fn steps_run_in_order_and_pass_results_on() {
    let (outcome, log) = run(&[(Succeeds, Succeeds), (Succeeds, Succeeds)]);
    outcome.is(Ok(2));
    expect("what ran", log, ["a", "b"]);
}

/// A step that failed did not happen, so it is not undone. No later step runs.
#[test]
fn the_failed_step_is_not_undone() {
    let (_, log) = run(&[(Fails, Succeeds), (Succeeds, Succeeds)]);
    expect("what ran", log, ["a"]);
}

/// Completed steps are undone newest first, since later ones build on earlier ones. Each undo is
/// given what its own action returned.
#[test]
fn completed_steps_are_undone_newest_first() {
    let (_, log) = run(&[(Succeeds, Succeeds), (Succeeds, Succeeds), (Fails, Succeeds)]);
    expect("what ran", log, ["a", "b", "c", "undo b(2)", "undo a(1)"]);
}

/// The outcome names the step that failed and its error, as in this worked example.
#[test]
fn worked_example() {
    run(&[(Succeeds, Succeeds), (Fails, Succeeds)]);
    spec_kit::assert_transcript!("worked_example");
}
