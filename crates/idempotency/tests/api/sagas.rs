//! Async sagas, and sagas under a key.

use std::future::{pending, ready};
use std::sync::Mutex;
use std::task::Poll;

use checked_sync::PoisonError;
use checked_sync::block_on;
use idempotency::{AsyncSteps, Cause, Error, Fault, Origin, SagaError, Stopped, saga_async};

use crate::plan::Behaviour::{self, Fails, Panics, Succeeds};
use crate::plan::{NAMES, expected, run};
use crate::{key, pause, poll, store};

type Log = Mutex<Vec<String>>;

/// The async version of `plan::run`. It can be cancelled just before and just after each effect.
async fn body<'a>(
    steps: AsyncSteps<'a, String>,
    plan: &[(Behaviour, Behaviour)],
    log: &'a Log,
) -> Result<usize, Stopped> {
    let perform = move |behaviour: Behaviour, what| async move {
        pause().await;
        behaviour.perform(what, &mut log.lock().unwrap_or_else(PoisonError::into_inner))?;
        pause().await;
        Ok(())
    };
    let mut value = 0;
    for (&(action, undo), name) in plan.iter().zip(NAMES) {
        let action = async { perform(action, name.into()).await.map(|()| value + 1) };
        value = steps
            .step(name, action, move |value| perform(undo, format!("undo {name}({value})")))
            .await?;
    }
    Ok(value)
}

fn entries(log: &Log) -> Vec<String> {
    log.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// All 729 ways in which three steps and their undos can go.
fn every_plan() -> impl Iterator<Item = [(Behaviour, Behaviour); 3]> {
    let goes =
        |number: u32, digit| [Succeeds, Fails, Panics][(number / 3_u32.pow(digit) % 3) as usize];
    (0..729).map(move |number| [0, 1, 2].map(|step| (goes(number, step), goes(number, step + 3))))
}

#[test]
fn both_kinds_of_saga_survive_a_fault_at_every_step_and_every_undo() {
    fn sendable<F: Future + Send>(future: F) -> F {
        future
    }
    for plan in every_plan() {
        let log = Log::default();
        let outcome = block_on(sendable(saga_async(|steps| body(steps, &plan, &log))));
        assert_eq!((outcome, entries(&log)), expected(&plan));
        let (outcome, log) = run(&plan);
        assert_eq!((outcome.0, log), expected(&plan));
    }
}

/// Whatever goes wrong and wherever it is cancelled, a retry never repeats a step whose effect remains.
#[test]
fn a_retried_saga_never_charges_twice() {
    for (plan, polls) in every_plan().flat_map(|plan| (0..14).map(move |polls| (plan, polls))) {
        spec_kit::clear_trace();
        let store = store();
        let log = Log::default();
        let mut attempt =
            Box::pin(store.run_saga_async(key("k"), |steps| body(steps, &plan, &log)));
        let ended = (0..polls).any(|_| poll(&mut attempt).is_ready());
        drop(attempt);

        let happened = |what: String| entries(&log).iter().any(|entry| entry.starts_with(&what));
        let effect_remains = |(&(action, undo), name): (&(Behaviour, Behaviour), &str)| {
            action == Succeeds
                && happened(name.into())
                && !(undo == Succeeds && happened(format!("undo {name}")))
        };
        let any_effect_remains = plan.iter().zip(NAMES).any(effect_remains);
        let mut ran_again = false;
        _ = store.run_saga(key("k"), |_| {
            ran_again = true;
            Ok(0)
        });
        assert!(!(ran_again && any_effect_remains), "{plan:?}, cancelled after {polls}");
        assert!(
            ran_again || any_effect_remains || !ended,
            "{plan:?} was all undone, so its key is free"
        );
    }
}

fn cancelled(step: &'static str) -> Fault<String> {
    Fault { step, cause: Cause::Cancelled }
}

#[test]
fn a_saga_cancelled_just_past_the_charge_names_the_uncompensated_steps() {
    let store = store();
    let log = Log::default();
    let plan = [(Succeeds, Succeeds); 3];
    let mut attempt = Box::pin(store.run_saga_async(key("k"), |steps| body(steps, &plan, &log)));
    while entries(&log).len() < 2 {
        assert!(poll(&mut attempt).is_pending());
    }
    drop(attempt);
    let error = SagaError::NeedsPerson {
        reason: cancelled("b"),
        not_undone: ["b", "a"].map(cancelled).into(),
    };
    assert_eq!(
        error.to_string(),
        "b: cancelled; a person must look at [b: cancelled] [a: cancelled]"
    );
    assert_eq!(store.run_saga(key("k"), |_| Ok(0)), Err(Error::Final(error, Origin::Replay)));
}

#[test]
fn a_saga_cancelled_before_its_first_step_frees_its_key() {
    let store = store::<usize, SagaError<String>>();
    assert!(poll(&mut Box::pin(store.run_saga_async(key("k"), |_| pending()))).is_pending());
    assert_eq!(store.run_saga(key("k"), |_| Ok(0)).unwrap().origin, Origin::First);
}

#[test]
fn a_step_that_the_body_gives_up_on_needs_a_person() {
    let mut saga = Box::pin(saga_async(|steps| async move {
        let mut slow =
            Box::pin(steps.step("slow", pending::<Result<(), String>>(), |()| ready(Ok(()))));
        assert!(poll(&mut slow).is_pending());
        Ok(())
    }));
    let error =
        SagaError::NeedsPerson { reason: cancelled("slow"), not_undone: vec![cancelled("slow")] };
    assert_eq!(poll(&mut saga), Poll::Ready(Err(error)));
}

#[test]
fn a_panic_keeps_its_message() {
    let caught = |panic: Box<dyn std::any::Any + Send>| Cause::<()>::of_panic(panic);
    assert_eq!(caught(Box::new("fixed")), Cause::Panicked("fixed".into()));
    assert_eq!(caught(Box::new(String::from("made"))), Cause::Panicked("made".into()));
}
