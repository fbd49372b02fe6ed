//! Turns a verdict into the text that a learner reads.

use super::guard::{MEMORY_LIMIT, Stuck};
use super::specs::Kind;
use super::stage::{Stage, Status};
use super::usage::Usage;
use super::verdict::{Failure, Problem, Verdict};
use crate::cargo::Backend;
use crate::lab::Lab;
use crate::ui;

/// A status as a coloured word or two.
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

/// A line for each stage, with how many of its specs passed.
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
    // A checker that gave up on spinning was stopped at no call in particular.
    if !matches!(failure.problem, Problem::NotWritten { .. } | Problem::Spins(_)) {
        parts.extend(schedule(failure).map(ui::wrap));
        parts.push(ui::indent(&calls(failure)));
    }
    if !matches!(failure.problem, Problem::NotWritten { .. }) {
        parts.push(evidence(&failure.problem, folder));
        parts.extend(printed(failure));
    }
    parts.push(ui::wrap(&format!("Next: {}", advice(failure, folder))));
    if let Some(spec) = &failure.spec {
        parts.push(ui::faint(format!("This spec alone: {} --spec {}", lab.command(), spec.name)));
    }
    parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("\n{part}"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Says that an `Rc` will not get through the threads stage, before much is built on it.
pub fn rc_warning(usage: &Usage, folder: &str) -> String {
    ui::wrap(&format!(
        "{} {} uses `Rc`. The threads stage shares this code between threads, and an `Rc` cannot be \
         shared: it is neither `Send` nor `Sync`. Link by indices into a `Vec`, or use `Arc`.",
        ui::waiting("Look ahead:"),
        place(folder, &usage.location)
    ))
}

fn kind(failure: &Failure) -> Option<Kind> {
    failure.spec.as_ref().map(|spec| spec.kind)
}

fn is_race(failure: &Failure) -> bool {
    kind(failure).is_some_and(Kind::interleaves_threads)
}

fn is_about_growth(failure: &Failure) -> bool {
    matches!(kind(failure), Some(Kind::Cost | Kind::Growth))
}

/// Whether a thread was found waiting when it had nothing left to wait for.
fn is_needless_wait(failure: &Failure) -> bool {
    matches!(&failure.problem, Problem::Wrong { got, .. } if got.ends_with("is still waiting"))
}

/// Makes a location in the attempt relative to the repository's root. One in a library is left alone.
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
        _ if is_needless_wait(failure) => ui::bad("A call waits when it could go on."),
        Problem::Wrong { .. } | Problem::Panicked { .. } if is_race(failure) => ui::bad("A race."),
        Problem::Wrong { .. } if is_about_growth(failure) => {
            ui::bad("The answers are right, but it does not scale.")
        }
        Problem::Wrong { .. } => ui::bad("Wrong answer."),
        Problem::Panicked { .. } => ui::bad("Your code panicked."),
        Problem::Deadlock => ui::bad("A deadlock: every thread is waiting for another."),
        Problem::Spins(_) => {
            ui::bad("The model checker cannot finish, because a thread waits by spinning.")
        }
        Problem::NotReplayable => ui::bad("Your code ran differently on the same schedule."),
        Problem::StdSync(_) | Problem::NothingToCheck => {
            ui::bad("The model checkers cannot see your locks or atomics.")
        }
        Problem::Stuck(Stuck { after, .. }) => {
            ui::bad(format!("Stuck, and stopped after {after:?}."))
        }
        Problem::StackOverflow => ui::bad("Your code overflowed the stack."),
        Problem::OutOfMemory => {
            ui::bad(format!("Stopped: your code wanted over {} GiB of memory.", MEMORY_LIMIT >> 30))
        }
        Problem::Crashed { how } => {
            ui::bad(format!("Your code crashed on a bad use of memory ({how})."))
        }
        Problem::DidNotFinish { how } => {
            ui::bad(format!("The spec did not run to its end ({how})."))
        }
    }
}

/// Says where the interleaving that is about to be shown came from.
fn schedule(failure: &Failure) -> Option<&'static str> {
    Some(match (kind(failure)?, failure.backend) {
        (Kind::Linearizability, _) => {
            "shuttle ran small programs in many interleavings. In this one, no order of the calls, \
             made one at a time, explains what happened:"
        }
        (Kind::Race, Backend::Loom) => {
            "loom tried every interleaving of a few threads. This one goes wrong:"
        }
        (Kind::Race, Backend::Shuttle) => {
            "shuttle tried many interleavings of 16 threads. This one goes wrong:"
        }
        (Kind::Race, _) => "It went wrong on 16 real threads. These are one thread's calls:",
        _ => return None,
    })
}

/// The trace of calls. On one thread, a last call that only "starts" is marked as never returning.
fn calls(failure: &Failure) -> String {
    match failure.calls.strip_suffix(" starts") {
        Some(calls) if !is_race(failure) => format!("{calls}  <- did not return"),
        _ => failure.calls.clone(),
    }
}

/// The compiler's error, the wrong answer, the panic or the line of source that shows the problem.
fn evidence(problem: &Problem, folder: &str) -> String {
    match problem {
        Problem::DoesNotCompile(error) => {
            // rustc puts a colour code between the arrow and the path.
            let from_root = |text: String, top: &str| {
                text.replace(&format!("--> \x1b[0m{top}"), &format!("--> \x1b[0m{folder}/{top}"))
            };
            // rustc's advice to add a crate does not apply in a lab.
            let lines = error.text.trim_end().lines().filter(|line| !line.contains("`cargo add "));
            ["src", "tests"].into_iter().fold(lines.collect::<Vec<_>>().join("\n"), from_root)
        }
        Problem::Wrong { expected, got } => {
            format!("  expected  {}\n       got  {}", ui::good(expected), ui::bad(got))
        }
        Problem::Panicked { message, location } => {
            format!("  panic  {}\n     at  {}", ui::bad(message), place(folder, location))
        }
        Problem::StdSync(usage) | Problem::Spins(Some(usage)) => {
            format!("  {} uses {}", place(folder, &usage.location), ui::bad(&usage.path))
        }
        _ => String::new(),
    }
}

/// What the learner's code printed. It is left out if a checker or the runtime may have printed too.
fn printed(failure: &Failure) -> Option<String> {
    let only_theirs = !failure.backend.is_model_checker()
        && !matches!(failure.problem, Problem::StackOverflow | Problem::OutOfMemory);
    (only_theirs && !failure.printed.is_empty())
        .then(|| format!("Your code's last output:\n{}", ui::faint(ui::indent(&failure.printed))))
}

/// What to do next, as the rest of a sentence that starts with "Next:".
fn advice(failure: &Failure, folder: &str) -> String {
    if let Some(float) = &failure.float {
        return format!(
            "count in integers. {} uses floats, which round, and that is the likely cause: these specs \
             are exact to the nanosecond. Choose a unit in which every step is a whole number. If one \
             request is `period_nanos` units, each nanosecond is `count` units. Keep them in a `u128`, \
             and divide last.",
            place(folder, &float.location)
        );
    }
    let advice = match &failure.problem {
        Problem::DoesNotCompile(error) if error.is_about_a_missing_crate() => {
            "do without that crate. Labs are std only, as an interview is, since a crate would do the \
             part that you are here to practise. If you meant a module of your own, declare it with \
             `mod` and start its path with `crate::`."
        }
        Problem::DoesNotCompile(_) if failure.backend.is_model_checker() => {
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
        _ if is_needless_wait(failure) => {
            "wake the waiters on every path that ends their wait, with `notify_all` if one `Condvar` \
             serves several keys. Hold no lock that other calls need while a closure runs."
        }
        Problem::Wrong { .. } | Problem::Panicked { .. } if is_race(failure) => {
            "find the call that another thread ran inside of. What did it check or read before \
             that, and still rely on afterwards? Make the two one step."
        }
        Problem::Wrong { .. } if is_about_growth(failure) => {
            "find the work, or the memory, that grows when it should not."
        }
        Problem::Wrong { .. } | Problem::Panicked { .. } => "follow those calls through your code.",
        Problem::Deadlock => {
            "look for a lock that is taken while it is held, two locks taken in either order, or \
             a waiter that nobody wakes."
        }
        Problem::Spins(_) => {
            "wait with `checked_sync::Mutex` for a lock, and with `checked_sync::Condvar` for another \
             thread's result. A loop that tries, yields or sleeps, and tries again can go round any \
             number of times, so its interleavings have no end. It also wastes a core. A loop that \
             only retries a compare-and-swap is fine, and needs no yield."
        }
        Problem::NotReplayable => {
            "a checker replays schedules, so which lock is taken must not depend on chance. Hash \
             with `checked_sync::RandomState`, and read no real clock."
        }
        Problem::StdSync(usage) => {
            return format!("import `{}` in its place.", usage.replacement());
        }
        Problem::NothingToCheck => {
            "guard what the threads share with `checked_sync::Mutex`, or with the atomics of \
             `checked_sync::atomic`."
        }
        Problem::Stuck(Stuck { waiting: true, .. }) if failure.backend.is_model_checker() => {
            "a thread blocked on something that the checker cannot see, such as std's `OnceLock`. Wait \
             with `checked_sync::Mutex` and `checked_sync::Condvar`."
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
        Problem::Crashed { .. } => {
            "look in your `unsafe` code for a pointer that is null, or that still points to a node which \
             one of those calls has freed. --debug sets the spec up for a debugger."
        }
        Problem::DidNotFinish { .. } => "look for a `process::exit` or an `abort`.",
    };
    advice.into()
}
