//! A verdict in plain words.

use super::guard::{MEMORY_LIMIT, Stuck};
use super::specs::Kind;
use super::stage::{Stage, Status};
use super::verdict::{Failure, Problem, Verdict};
use crate::cargo::Backend;
use crate::lab::Lab;
use crate::ui;

pub fn status_words(status: Status) -> String {
    match status {
        Status::Passed => ui::good("passed"),
        Status::Failed => ui::bad("failed"),
        Status::TimedOut => ui::bad("timed out"),
        Status::NotWritten => ui::waiting("not written yet"),
        Status::DoesNotCompile => ui::broken("does not compile"),
        Status::NotRun => ui::faint("not run"),
    }
}

/// A line for each stage.
pub fn progress(verdict: &Verdict) -> String {
    let lines = verdict.stages.iter().map(|stage| {
        let status = status_words(stage.status);
        format!("  {:8} {:>2}/{:<2}  {status}", stage.name, stage.passed, stage.specs)
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// What went wrong, the behaviour that was wanted, the calls that show it, and what to do next.
/// `folder` is the attempt's, from the repository's root.
pub fn explain(failure: &Failure, lab: &Lab, folder: &str) -> String {
    let mut parts = vec![headline(failure, folder)];
    if let Some(spec) = &failure.spec {
        let place =
            format!("{} at {folder}/{}/{}", spec.name, lab.specs_in_attempt(), spec.location);
        parts.push(format!("{}\n{}", ui::wrap(&spec.behaviour), ui::faint(place)));
    }
    if !matches!(failure.problem, Problem::NotWritten { .. }) {
        parts.extend(schedule(failure).map(ui::wrap));
        parts.push(ui::indent(&calls(failure)));
        parts.push(evidence(&failure.problem, folder));
        parts.extend(printed(failure));
    }
    parts.push(ui::wrap(&format!("Next: {}", advice(failure))));
    parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("\n{part}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn is_race(failure: &Failure) -> bool {
    failure.spec.as_ref().is_some_and(|spec| spec.kind == Kind::Race)
}

/// Places in the attempt are relative to it. Those in a library are not.
fn place(folder: &str, location: &str) -> String {
    let ours = location.starts_with("src/") || location.starts_with("tests/");
    if ours { format!("{folder}/{location}") } else { location.into() }
}

fn headline(failure: &Failure, folder: &str) -> String {
    match &failure.problem {
        Problem::DoesNotCompile(_) => ui::broken("Does not compile."),
        Problem::NotWritten { location } => {
            format!("{} {}", ui::waiting("Not written yet:"), place(folder, location))
        }
        Problem::Wrong { .. } | Problem::Panicked { .. } if is_race(failure) => ui::bad("A race."),
        Problem::Wrong { .. } if failure.stage == Stage::Scale => {
            ui::bad("Right, but it does not scale.")
        }
        Problem::Wrong { .. } => ui::bad("Wrong answer."),
        Problem::Panicked { .. } => ui::bad("Your code panicked."),
        Problem::Deadlock => ui::bad("A deadlock: every thread is waiting for another."),
        Problem::Spins => ui::bad("A thread waits in a loop that never lets the others run."),
        Problem::NotReplayable => ui::bad("Your code ran differently on the same schedule."),
        Problem::Unseen(_) | Problem::NothingToCheck => {
            ui::bad("The model checkers cannot see how your threads take turns.")
        }
        Problem::Stuck(Stuck { after, .. }) => {
            ui::bad(format!("Stuck, and stopped after {after:?}."))
        }
        Problem::StackOverflow => ui::bad("Your code overflowed the stack."),
        Problem::OutOfMemory => {
            ui::bad(format!("Stopped: your code wanted over {} GiB of memory.", MEMORY_LIMIT >> 30))
        }
        Problem::DidNotFinish { how } => {
            ui::bad(format!("The spec did not run to its end ({how})."))
        }
    }
}

fn schedule(failure: &Failure) -> Option<&'static str> {
    is_race(failure).then_some(match failure.backend {
        Backend::Loom => {
            "loom tried the orders in which threads can take turns. This one goes wrong:"
        }
        Backend::Shuttle => "shuttle tried many orders for 16 threads. This one goes wrong:",
        Backend::Std => "It went wrong on 16 real threads. These are one thread's calls:",
    })
}

/// On one thread, a last call that only "starts" is the one that never returned.
fn calls(failure: &Failure) -> String {
    match failure.calls.strip_suffix(" starts") {
        Some(calls) if !is_race(failure) => format!("{calls}  <- did not return"),
        _ => failure.calls.clone(),
    }
}

fn evidence(problem: &Problem, folder: &str) -> String {
    match problem {
        Problem::DoesNotCompile(error) => {
            // rustc puts a colour code between the arrow and the path.
            let from_root = |text: String, top: &str| {
                text.replace(&format!("--> \x1b[0m{top}"), &format!("--> \x1b[0m{folder}/{top}"))
            };
            ["src", "tests"].into_iter().fold(error.text.trim_end().into(), from_root)
        }
        Problem::Wrong { expected, got } => {
            format!("  expected  {}\n       got  {}", ui::good(expected), ui::bad(got))
        }
        Problem::Panicked { message, location } => {
            format!("  panic  {}\n     at  {}", ui::bad(message), place(folder, location))
        }
        Problem::Unseen(unseen) => {
            format!("  {} uses {}", place(folder, &unseen.location), ui::bad(&unseen.path))
        }
        _ => String::new(),
    }
}

/// The checkers and the runtime print too, and their lines are not the learner's.
fn printed(failure: &Failure) -> Option<String> {
    let only_theirs = failure.backend == Backend::Std
        && !matches!(failure.problem, Problem::StackOverflow | Problem::OutOfMemory);
    (only_theirs && !failure.printed.is_empty())
        .then(|| format!("Your code's last output:\n{}", ui::faint(ui::indent(&failure.printed))))
}

fn advice(failure: &Failure) -> String {
    let advice = match &failure.problem {
        Problem::DoesNotCompile(_) if failure.backend != Backend::Std => {
            "the model checkers have only part of std's API for locks and atomics. Do without \
             what rustc names above."
        }
        Problem::DoesNotCompile(error) if error.in_specs => {
            "your code compiles, but the specs cannot use it. Keep the starter's public names and \
             signatures, and keep a type that threads share `Send` and `Sync`."
        }
        Problem::DoesNotCompile(error) if error.is_about_borrowing() => {
            "this one is about ownership, and --hint has advice for it."
        }
        Problem::DoesNotCompile(_) => "fix this error. It is rustc's first, and may cause others.",
        Problem::NotWritten { .. } => "replace that `todo!()`.",
        Problem::Wrong { .. } | Problem::Panicked { .. } if is_race(failure) => {
            "find the call that another thread ran inside of. What did it check or read before \
             that, and still rely on afterwards? Make the two one step."
        }
        Problem::Wrong { .. } if failure.stage == Stage::Scale => {
            "find the work, or the memory, that grows when it should not."
        }
        Problem::Wrong { .. } | Problem::Panicked { .. } => "follow those calls through your code.",
        Problem::Deadlock => {
            "look for a lock that is taken while it is held, two locks taken in either order, or \
             a waiter that nobody wakes."
        }
        Problem::Spins => {
            "wait on a lock or a `Condvar`, or call `checked_sync::thread::yield_now()`."
        }
        Problem::NotReplayable => {
            "a checker replays schedules, so which lock is taken must not depend on chance. Hash \
             with `checked_sync::RandomState`, and read no real clock."
        }
        Problem::Unseen(unseen) => {
            return format!("import `{}` in its place.", unseen.replacement());
        }
        Problem::NothingToCheck => {
            "guard what the threads share with `checked_sync::Mutex`, or with the atomics of \
             `checked_sync::atomic`."
        }
        Problem::Stuck(Stuck { waiting: true, .. }) => {
            "it was waiting, not working, so this is a deadlock or a sleep. Is a lock taken again \
             while its guard is still alive?"
        }
        Problem::Stuck(_) if failure.stage == Stage::Scale => {
            "this spec is quick when a call's work does not grow with the size. Look for a search, \
             a shift or a loop that does."
        }
        Problem::Stuck(_) => "it was busy all that time. Look for a loop that never ends.",
        Problem::StackOverflow => {
            "look for a function, or a `Drop`, that calls itself without end."
        }
        Problem::OutOfMemory => {
            "look for a loop that adds without end, or room reserved in advance."
        }
        Problem::DidNotFinish { .. } => "look for a `process::exit` or an `abort`.",
    };
    advice.into()
}
