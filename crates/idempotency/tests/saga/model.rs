//! A failure or a panic at any step, and at any undo.

use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::expect;

use crate::plan::Behaviour::{Fails, Panics, Succeeds};
use crate::plan::{NAMES, expected, run};

/// Wherever things go wrong, exactly the completed steps are undone, and the outcome tells it all.
#[test]
fn agrees_with_the_model() {
    let step = (
        select(vec![Succeeds, Succeeds, Succeeds, Succeeds, Succeeds, Fails, Panics]),
        select(vec![Succeeds, Fails, Panics]),
    );
    spec_kit::check_random_calls(Just(()), step, |(), plan| {
        let plan = &plan[..plan.len().min(NAMES.len())];
        let ((outcome, log), (expected_outcome, expected_log)) = (run(plan), expected(plan));
        expect("what ran", log, expected_log);
        outcome.is(expected_outcome);
    });
}
