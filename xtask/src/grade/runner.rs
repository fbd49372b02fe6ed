//! Runs one spec in a process of its own, and works out what became of it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::guard::{self, Ending, Run};
use super::specs::{Kind, Spec};
use super::stage::Stage;
use super::verdict::{Failure, Problem};
use crate::cargo::{Backend, pin_test_tools};

const PRINTED_LINES: usize = 12;
const PRINTED_WIDTH: usize = 200;

pub struct Runner<'a> {
    pub program: &'a Path,
    pub folder: &'a Path,
    pub backend: Backend,
}

impl Runner<'_> {
    pub fn run(&self, spec: &Spec) -> Result<Option<Box<Failure>>> {
        let report = tempfile::tempdir()?;
        let mut command = Command::new(self.program);
        command.args(["--exact", &spec.name, "--include-ignored", "--nocapture", "--quiet"]);
        pin_test_tools(command.current_dir(self.folder));
        command.env("INSTA_OUTPUT", "none").env("INSTA_WORKSPACE_ROOT", self.folder);
        command.env("GROUNDWORK_REPORT", report.path()).env("RUST_BACKTRACE", "0");
        let run = guard::run(command, deadline(spec.stage)?)?;

        let field = |name: &str| std::fs::read_to_string(report.path().join(name)).ok();
        let checked =
            spec.kind != Kind::Race || field("checker").as_deref() == Some(self.backend.name());
        let exited_well = matches!(run.ending, Ending::Exited(status) if status.success());
        if checked && exited_well && run.output.contains("test result: ok. 1 passed;") {
            return Ok(None);
        }
        Ok(Some(Box::new(Failure {
            stage: spec.stage,
            problem: reported(field).unwrap_or_else(|| unreported(&run)),
            spec: Some(spec.clone()),
            backend: self.backend,
            calls: field("calls").unwrap_or_default(),
            printed: printed(&run.output),
        })))
    }
}

/// Well over ten times what the reference needs. Compiling is no part of it.
fn deadline(stage: Stage) -> Result<Duration> {
    if let Ok(seconds) = std::env::var("GROUNDWORK_DEADLINE") {
        let parsed = seconds.trim().parse().map(Duration::from_secs);
        return parsed
            .with_context(|| format!("GROUNDWORK_DEADLINE is {seconds:?}, not whole seconds"));
    }
    Ok(Duration::from_secs(if stage < Stage::Threads { 10 } else { 20 }))
}

/// The first panic, as `spec-kit` wrote it down.
fn reported(field: impl Fn(&str) -> Option<String>) -> Option<Problem> {
    if let (Some(expected), Some(got)) = (field("expected"), field("got")) {
        return Some(Problem::Wrong { expected, got });
    }
    Some(panicked(&field("panic")?, &field("location")?))
}

fn panicked(message: &str, location: &str) -> Problem {
    let (message, location) = (message.to_string(), location.replace('\\', "/"));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if message.starts_with("not yet implemented") || message.starts_with("not implemented") {
        Problem::NotWritten { location }
    } else if says(&["deadlock; threads", "deadlock! "]) {
        Problem::Deadlock
    } else if says(&["exceeded maximum number of branches", "exceeded max_steps"]) {
        Problem::Spins
    } else if says(&["fully deterministic"]) {
        Problem::NotReplayable
    } else if says(&["the checker saw no lock or atomic"]) {
        Problem::NothingToCheck
    } else {
        Problem::Panicked { message, location }
    }
}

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
        Ending::Exited(status) => Problem::DidNotFinish { how: status.to_string() },
    }
}

/// The learner's own last lines, without libtest's and without terminal codes.
fn printed(output: &str) -> String {
    let output = anstream::adapter::strip_str(output).to_string();
    let theirs = output.split_once("running 1 test\n").map_or(output.as_str(), |parts| parts.1);
    let is_libtest = |line: &str| line.ends_with(" --- FAILED") || line == "failures:";
    let lines = theirs.lines().take_while(|line| !is_libtest(line));
    let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).collect();
    let cut = |line: &&str| line.chars().take(PRINTED_WIDTH).chain(['\n']).collect::<String>();
    lines[lines.len().saturating_sub(PRINTED_LINES)..].iter().map(cut).collect()
}
