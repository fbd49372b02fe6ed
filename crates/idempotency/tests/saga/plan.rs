//! A saga of steps a, b, c..., each of which succeeds, fails or panics as planned.

use std::cell::RefCell;

use idempotency::{Cause, Fault, SagaError, saga};
use spec_kit::{Answer, call, inject_panic, note};

pub const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Behaviour {
    Succeeds,
    Fails,
    Panics,
}

pub type Outcome = Result<usize, SagaError<String>>;

impl Behaviour {
    /// Does `what`, or fails to.
    pub fn perform(self, what: String, log: &mut Vec<String>) -> Result<(), String> {
        note(format_args!("{what}: {self:?}"));
        log.push(what.clone());
        match self {
            Self::Succeeds => Ok(()),
            Self::Fails => Err(format!("{what} failed")),
            Self::Panics => inject_panic(),
        }
    }

    fn fault(self, step: &'static str, what: &str) -> Option<Fault<String>> {
        let cause = match self {
            Self::Succeeds => return None,
            Self::Fails => Cause::Failed(format!("{what} failed")),
            Self::Panics => Cause::Panicked(String::new()),
        };
        Some(Fault { step, cause })
    }
}

/// A step is a pair: how its action behaves, and how its undo does. It adds one to the value before it.
/// The log has each action's name, and each undo's with the value that it was given.
pub fn run(plan: &[(Behaviour, Behaviour)]) -> (Answer<Outcome>, Vec<String>) {
    let log = RefCell::new(Vec::new());
    let perform = |behaviour: Behaviour, what| behaviour.perform(what, &mut log.borrow_mut());
    let outcome = call("saga", || {
        saga(|steps| {
            plan.iter().zip(NAMES).try_fold(0, |before, (&(action, undo), name)| {
                let action = || perform(action, name.into()).map(|()| before + 1);
                steps
                    .step(name, action, move |value| perform(undo, format!("undo {name}({value})")))
            })
        })
    });
    (outcome, log.into_inner())
}

/// What `run` should give.
pub fn expected(plan: &[(Behaviour, Behaviour)]) -> (Outcome, Vec<String>) {
    let completed = plan.iter().take_while(|step| step.0 == Behaviour::Succeeds).count();
    let mut log: Vec<_> =
        NAMES.iter().take(plan.len().min(completed + 1)).map(|name| name.to_string()).collect();
    let Some(reason) =
        plan.get(completed).and_then(|step| step.0.fault(NAMES[completed], NAMES[completed]))
    else {
        return (Ok(completed), log);
    };
    let mut not_undone = Vec::new();
    for step in (0..completed).rev() {
        let what = format!("undo {}({})", NAMES[step], step + 1);
        not_undone.extend(plan[step].1.fault(NAMES[step], &what));
        log.push(what);
    }
    let clean = not_undone.is_empty();
    (
        Err(if clean {
            SagaError::Undone(reason)
        } else {
            SagaError::NeedsPerson { reason, not_undone }
        }),
        log,
    )
}
