//! Runs one spec in a process of its own, and works out how it ended.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result};

use super::guard::{self, Ending, Run};
use super::specs::Spec;
use super::stage::Stage;
use super::usage::Usage;
use super::verdict::{Failure, Problem};
use crate::cargo::{Backend, pin_test_tools};

/// How many of the last lines that the learner's code printed are shown, and how much of each.
const PRINTED_LINES: usize = 12;
const PRINTED_WIDTH: usize = 200;

/// Runs specs from one test program.
pub struct Runner<'a> {
    pub program: &'a Path,
    /// The attempt's folder.
    pub folder: &'a Path,
    pub backend: Backend,
    /// Where the source seems to wait by spinning, if anywhere.
    pub spinning: Option<Usage>,
}

impl Runner<'_> {
    /// Runs `spec`, and returns `None` if it passes.
    pub fn run(&self, spec: &Spec) -> Result<Option<Box<Failure>>> {
        let Some(mut failure) = self.run_command(spec, self.command(spec))? else {
            return Ok(None);
        };
        if let Problem::Crashed { .. } = failure.problem {
            // A crash leaves no report. So the spec runs again, and saves its trace at every call.
            let mut command = self.command(spec);
            command.env("GROUNDWORK_SAVE_EVERY_CALL", "1");
            failure.calls =
                self.run_command(spec, command)?.map(|again| again.calls).unwrap_or_default();
        }
        Ok(Some(failure))
    }

    fn command(&self, spec: &Spec) -> Command {
        let mut command = Command::new(self.program);
        command.args(["--exact", &spec.name, "--include-ignored", "--nocapture", "--quiet"]);
        pin_test_tools(command.current_dir(self.folder));
        command.env("INSTA_OUTPUT", "none").env("INSTA_WORKSPACE_ROOT", self.folder);
        command.env("RUST_BACKTRACE", "0");
        command
    }

    fn run_command(&self, spec: &Spec, mut command: Command) -> Result<Option<Box<Failure>>> {
        let report = tempfile::tempdir()?;
        command.env("GROUNDWORK_REPORT", report.path());
        // The orders of threads that spin have no end, so there is no use in waiting long for a
        // checker to get through them.
        let spinning = self.spinning.clone().filter(|_| self.backend.is_model_checker());
        let deadline = deadline(spec.stage)? / if spinning.is_some() { 4 } else { 1 };
        let run = guard::run(command, deadline)?;

        let field = |name: &str| std::fs::read_to_string(report.path().join(name)).ok();
        let ran_on_this_backend = !spec.kind.interleaves_threads()
            || field("checker").as_deref() == Some(self.backend.name());
        let exited_well = matches!(run.ending, Ending::Exited(status) if status.success());
        if ran_on_this_backend && exited_well && run.output.contains("test result: ok. 1 passed;") {
            return Ok(None);
        }
        let problem = match reported(field).unwrap_or_else(|| unreported(&run)) {
            Problem::Spins(_) => Problem::Spins(spinning),
            Problem::Stuck(_) if spinning.is_some() => Problem::Spins(spinning),
            other => other,
        };
        Ok(Some(Box::new(Failure {
            spec: Some(spec.clone()),
            calls: field("calls").unwrap_or_default(),
            printed: printed(&run.output),
            ..*Failure::before_any_spec(spec.stage, self.backend, problem)
        })))
    }
}

/// How long one spec may run. It is over five times what any reference needs.
pub fn deadline(stage: Stage) -> Result<Duration> {
    if let Ok(seconds) = std::env::var("GROUNDWORK_DEADLINE") {
        let parsed = seconds.trim().parse().map(Duration::from_secs);
        return parsed
            .with_context(|| format!("GROUNDWORK_DEADLINE is {seconds:?}, not whole seconds"));
    }
    Ok(Duration::from_secs(if stage < Stage::Threads { 10 } else { 20 }))
}

/// The problem in the report that `spec-kit` wrote at the first panic, if it wrote one.
fn reported(field: impl Fn(&str) -> Option<String>) -> Option<Problem> {
    if let (Some(expected), Some(got)) = (field("expected"), field("got")) {
        return Some(Problem::Wrong { expected, got });
    }
    Some(panicked(&field("panic")?, &field("location")?))
}

/// Classifies a panic. `todo!()` and the model checkers are recognised by their messages.
fn panicked(message: &str, location: &str) -> Problem {
    let message = message.to_string();
    let location = location.replace('\\', "/");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if message.starts_with("not yet implemented") || message.starts_with("not implemented") {
        Problem::NotWritten { location }
    } else if says(&["deadlock; threads", "deadlock! "]) {
        Problem::Deadlock
    } else if says(&["exceeded maximum number of branches", "exceeded max_steps"]) {
        Problem::Spins(None)
    } else if says(&["fully deterministic"]) {
        Problem::NotReplayable
    } else if says(&["the checker saw no lock or atomic"]) {
        Problem::NothingToCheck
    } else {
        Problem::Panicked { message, location }
    }
}

/// The problem of a spec that failed without writing a report.
fn unreported(run: &Run) -> Problem {
    // A panic before the spec's first recorded call is printed in std's own way.
    let printed =
        run.output.split_once(" panicked at ").and_then(|(_, rest)| rest.split_once(":\n"));
    if let Some((location, rest)) = printed {
        return panicked(rest.lines().next().unwrap_or_default(), location);
    }
    match run.ending {
        Ending::Stuck(stuck) => Problem::Stuck(stuck),
        Ending::OutOfMemory => Problem::OutOfMemory,
        _ if run.output.contains("has overflowed its stack") => Problem::StackOverflow,
        _ if run.output.contains("memory allocation of ") => Problem::OutOfMemory,
        Ending::Exited(status) if is_memory_error(status, &run.output) => {
            Problem::Crashed { how: status.to_string() }
        }
        Ending::Exited(status) => Problem::DidNotFinish { how: status.to_string() },
    }
}

/// Whether the process was ended for touching memory that it does not own, or by an allocator that
/// found its heap damaged.
fn is_memory_error(status: ExitStatus, output: &str) -> bool {
    let status = status.to_string();
    let is_bad_access =
        ["SIGSEGV", "SIGBUS", "0xc0000005", "0xc0000374"].iter().any(|name| status.contains(name));
    is_bad_access
        || status.contains("SIGABRT")
            && ["free", "alloc", "corrupt"].iter().any(|word| output.contains(word))
}

/// The last lines that the learner's code printed, without libtest's lines or terminal codes.
fn printed(output: &str) -> String {
    let output = anstream::adapter::strip_str(output).to_string();
    let theirs = output.split_once("running 1 test\n").map_or(output.as_str(), |parts| parts.1);
    let is_libtest = |line: &str| line.ends_with(" --- FAILED") || line == "failures:";
    let lines = theirs.lines().take_while(|line| !is_libtest(line));
    let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).collect();
    let cut = |line: &&str| line.chars().take(PRINTED_WIDTH).chain(['\n']).collect::<String>();
    lines[lines.len().saturating_sub(PRINTED_LINES)..].iter().map(cut).collect()
}
