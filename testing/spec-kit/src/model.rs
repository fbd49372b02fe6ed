//! Random sequences of calls, checked against a reference model.

use std::fmt::Debug;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::report::{fail, fails_quietly};
use crate::trace::clear_trace;

const CASES: u32 = 256;
const MAX_CALLS: usize = 60;
const SEED: u64 = 0x5eed;

/// Runs `check` on seeded random setups and sequences of calls. `check` makes each call on the
/// real thing and on a naive model, and fails where they differ.
///
/// A failing sequence is shrunk until no single call can be left out, and then reported.
pub fn check_random_calls<Setup: Debug + Clone, Call: Debug + Clone>(
    setup: impl Strategy<Value = Setup>,
    call: impl Strategy<Value = Call>,
    check: impl Fn(Setup, &[Call]),
) {
    let run = |setup: &Setup, calls: &[Call]| {
        clear_trace();
        check(setup.clone(), calls);
    };
    let fails = |setup: &Setup, calls: &[Call]| fails_quietly(|| run(setup, calls));
    let outcome = seeded_runner().run(&(setup, vec(call, 0..=MAX_CALLS)), |(setup, calls)| {
        prop_assert!(!fails(&setup, &calls));
        Ok(())
    });
    let (setup, calls) = match outcome {
        Ok(()) => return,
        Err(TestError::Fail(_, case)) => case,
        Err(TestError::Abort(reason)) => panic!("proptest gave up: {reason}"),
    };
    let calls = shortest(calls, |calls| fails(&setup, calls));
    // This run reports the failure. It is repeated, because code that depends on a `HashMap`'s
    // order fails only on some runs.
    (0..CASES).for_each(|_| run(&setup, &calls));
    fail("the same answers on every run", "answers that are wrong on some runs only");
}

/// A proptest runner that generates the same cases on every run.
pub(crate) fn seeded_runner() -> TestRunner {
    TestRunner::new(Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(SEED),
        max_shrink_iters: 4_000,
        failure_persistence: None,
        ..Config::default()
    })
}

/// Removes calls for as long as the sequence still fails. proptest removes calls first and then
/// simplifies the rest, which can make more of them unnecessary.
fn shortest<Call: Clone>(mut calls: Vec<Call>, fails: impl Fn(&[Call]) -> bool) -> Vec<Call> {
    let without = |calls: &[Call], skip: usize| [&calls[..skip], &calls[skip + 1..]].concat();
    while let Some(shorter) = (0..calls.len()).map(|skip| without(&calls, skip)).find(|c| fails(c))
    {
        calls = shorter;
    }
    calls
}
