//! Sagas that the earlier stages do not reach: equal names, bodies that misbehave, and long ones.

use std::cell::{Cell, RefCell};
use std::panic::resume_unwind;

use idempotency::{Cause, Fault, SagaError, Stopped, saga};
use proptest::prelude::*;
use proptest::sample::select;
use spec_kit::{call, expect, note};

/// How an action, an undo or a body ends. An error or a panic has a text of its own, unless its
/// name ends in `Alike`.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Behaviour {
    Succeeds,
    Fails,
    /// It fails with the same error as any other that ends this way.
    FailsAlike,
    Panics,
    /// It panics with the same message as any other that ends this way.
    PanicsAlike,
}

impl Behaviour {
    fn perform(self, what: &str) -> Result<(), String> {
        match self.cause(what) {
            None => Ok(()),
            Some(Cause::Failed(error)) => Err(error),
            Some(Cause::Panicked(message)) => resume_unwind(Box::new(message)),
            Some(other) => unreachable!("no behaviour ends with {other:?}"),
        }
    }

    fn cause(self, what: &str) -> Option<Cause<String>> {
        match self {
            Self::Succeeds => None,
            Self::Fails => Some(Cause::Failed(format!("{what} failed"))),
            Self::FailsAlike => Some(Cause::Failed("down".into())),
            Self::PanicsAlike => Some(Cause::Panicked("a bug".into())),
            Self::Panics => Some(Cause::Panicked(format!("{what} panicked"))),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Step {
    name: &'static str,
    action: Behaviour,
    undo: Behaviour,
}

/// What the body does around its steps.
#[derive(Debug, Clone, Copy)]
struct Body {
    /// Whether it goes on to the next step after one has failed.
    ignores_failures: bool,
    /// Whether it panics after its last step.
    panics: bool,
}

type Outcome = Result<(), SagaError<String>>;

/// Runs the saga, and returns its outcome and each action and undo that ran.
fn run(body: Body, plan: &[Step]) -> (Outcome, Vec<String>) {
    let log = RefCell::new(Vec::new());
    let perform = |behaviour: Behaviour, name: &str, what: String| {
        note(format_args!("{what}, named {name:?}: {behaviour:?}"));
        log.borrow_mut().push(what.clone());
        behaviour.perform(&what)
    };
    let mut step_results = Vec::new();
    let outcome = saga(|steps| {
        for (number, step) in plan.iter().enumerate() {
            let action =
                || perform(step.action, step.name, format!("step {number}")).map(|()| number);
            let undo = move |value| perform(step.undo, step.name, format!("undo {value}"));
            let result = steps.step(step.name, action, undo);
            step_results.push(result.ok());
            if !body.ignores_failures {
                result?;
            }
        }
        if body.panics {
            note("the body panics");
            _ = Behaviour::Panics.perform("the body");
        }
        Ok(())
    });
    let completed = completed(plan);
    for (number, result) in step_results.into_iter().enumerate() {
        expect(
            format_args!("the value of step {number}"),
            result,
            (number < completed).then_some(number),
        );
    }
    (call("saga", || outcome).0, log.into_inner())
}

fn completed(plan: &[Step]) -> usize {
    plan.iter().take_while(|step| step.action == Behaviour::Succeeds).count()
}

/// What `run` must return.
fn expected(body: Body, plan: &[Step]) -> (Outcome, Vec<String>) {
    let completed = completed(plan);
    let mut log: Vec<_> =
        (0..plan.len().min(completed + 1)).map(|number| format!("step {number}")).collect();
    let fault = |step, cause: Option<_>| cause.map(|cause| Fault { step, cause });
    let reason = match plan.get(completed) {
        Some(failed) => fault(failed.name, failed.action.cause(&log[completed])),
        None if body.panics => {
            fault(Fault::<String>::BETWEEN_STEPS, Behaviour::Panics.cause("the body"))
        }
        None => None,
    };
    let Some(reason) = reason else { return (Ok(()), log) };
    let mut not_undone = Vec::new();
    for (number, step) in plan[..completed].iter().enumerate().rev() {
        let what = format!("undo {number}");
        not_undone.extend(fault(step.name, step.undo.cause(&what)));
        log.push(what);
    }
    if not_undone.is_empty() {
        (Err(SagaError::Undone(reason)), log)
    } else {
        (Err(SagaError::NeedsPerson { reason, not_undone }), log)
    }
}

fn compare(body: Body, plan: &[Step]) {
    let (outcome, log) = run(body, plan);
    let (expected_outcome, expected_log) = expected(body, plan);
    expect("what ran", log, expected_log);
    expect("the outcome", outcome, expected_outcome);
}

/// Steps are told apart by their order, since names may be equal or empty. The reason is always the
/// first thing that went wrong, with its own error or its panic's message.
#[test]
fn agrees_with_the_model_for_any_body() {
    use Behaviour::*;
    let name = select(vec!["a", "a", "b", "", Fault::<String>::BETWEEN_STEPS]);
    let fault = || select(vec![Fails, FailsAlike, Panics, PanicsAlike]);
    let action = prop_oneof![15 => Just(Succeeds), 1 => fault()];
    let undo = prop_oneof![Just(Succeeds), fault()];
    let step = (name, action, undo).prop_map(|(name, action, undo)| Step { name, action, undo });
    let body =
        any::<[bool; 2]>().prop_map(|[ignores_failures, panics]| Body { ignores_failures, panics });
    // Half of the plans are short, so that the body often reaches its end.
    spec_kit::check_random_calls(
        (body, select(vec![3, usize::MAX])),
        step,
        |(body, length), plan| {
            compare(body, &plan[..plan.len().min(length)]);
        },
    );
}

/// A saga of a thousand steps undoes every one, and reports every undo that failed.
#[test]
fn a_long_saga_is_undone_whole() {
    for undo in [Behaviour::FailsAlike, Behaviour::PanicsAlike] {
        let mut plan = vec![Step { name: "a", action: Behaviour::Succeeds, undo }; 1_000];
        plan.push(Step { name: "b", action: Behaviour::Fails, undo: Behaviour::Succeeds });
        compare(Body { ignores_failures: false, panics: false }, &plan);
    }
}

/// The number of steps is not limited by the stack.
#[test]
fn a_very_long_saga_does_not_recurse() {
    const STEPS: usize = 300_000;
    for fails in [true, false] {
        note(format_args!("300,000 steps succeed; whether the next fails: {fails}"));
        let undone = Cell::new(0);
        let undo = |()| {
            undone.set(undone.get() + 1);
            Ok(())
        };
        _ = saga(|steps| {
            (0..STEPS).try_for_each(|_| steps.step("a", || Ok(()), undo))?;
            steps.step("b", || if fails { Err(()) } else { Ok(()) }, undo)
        });
        expect("steps undone", undone.get(), if fails { STEPS } else { 0 });
    }
}

/// A saga may run in a destructor while its thread unwinds. That panic is not a failure of the saga.
#[test]
fn a_saga_can_run_during_an_unrelated_panic() {
    let mut outcome = None;
    spec_kit::during_unwinding(|| {
        outcome = Some(saga(|steps| steps.step("a", || Ok(1), |_| Err("it must not be undone"))));
    });
    expect("the outcome", outcome, Some(Ok(1)));
}

/// A step whose value is `()` is undone like any other. A saga that runs inside an action or an undo
/// has its own steps and its own outcome.
#[test]
fn sagas_can_be_nested() {
    note("step a runs a saga that fails, and so does a's undo; then step b fails");
    let log = RefCell::new(Vec::new());
    let record = |what: &'static str| -> Result<(), &'static str> {
        log.borrow_mut().push(what);
        Ok(())
    };
    let inner_saga = || {
        let outcome = saga(|steps| {
            steps.step("x", || record("x"), |()| record("undo x"))?;
            steps.step("y", || Err::<(), _>("y is down"), |()| record("undo y"))
        });
        outcome.map_or_else(|_| record("inner failed"), |()| record("inner succeeded"))
    };
    let outcome = saga(|steps| -> Result<(), Stopped> {
        steps.step("a", inner_saga, |()| inner_saga())?;
        steps.step("b", || Err("b is down"), |()| record("undo b"))
    });
    expect("what ran", log.take(), ["x", "undo x", "inner failed"].repeat(2));
    let reason = Fault { step: "b", cause: Cause::Failed("b is down") };
    expect("the outcome", outcome, Err(SagaError::Undone(reason)));
}
