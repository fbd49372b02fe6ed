//! `cargo xtask mutants`: mutation testing of the labs' specs.
//!
//! cargo-mutants lists small changes to a lab's reference solution, and the specs should reject
//! each one. The lab harness does the grading, so that a mutant goes through the same stages, model
//! checkers and time limits as a learner's code.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::cargo::cargo;
use crate::grade::Status;
use crate::lab::Lab;
use crate::repo::{self, Repo};
use crate::scratch::Scratch;
use crate::{Outcome, ui};

/// One change, as `cargo mutants --list --json` describes it: `replacement` takes the place of
/// `span` in `file`.
#[derive(Deserialize)]
struct Mutant {
    file: String,
    span: Span,
    replacement: String,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
    end: Position,
}

/// A position in a file. Lines and columns count from 1, and a column is one character.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

/// A lab's `survivors.toml`, which lists the mutants that are expected to pass because no fair spec
/// could reject them.
#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
struct Survivors {
    survivor: Vec<Survivor>,
}

/// A group of mutants that pass for the same reason.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Survivor {
    /// The changed line of each mutant, without its indentation.
    lines: Vec<String>,
    /// The reason. It is required for the file's readers, and the program does not use it.
    #[serde(rename = "why")]
    _why: String,
}

impl Survivors {
    fn contains(&self, changed_line: &str) -> bool {
        self.survivor.iter().flat_map(|group| &group.lines).any(|line| line == changed_line)
    }
}

impl Position {
    /// The byte offset of this position in `text`.
    fn offset(&self, text: &str) -> usize {
        let mut lines = text.split_inclusive('\n');
        let before: usize = lines.by_ref().take(self.line - 1).map(str::len).sum();
        let line = lines.next().unwrap_or_default().chars();
        before + line.take(self.column - 1).map(char::len_utf8).sum::<usize>()
    }
}

pub fn run(repo: &Repo, only: Option<&str>) -> Result<Outcome> {
    let mut all_explained = true;
    for name in repo::select("lab", only, Lab::names(repo)?)? {
        let lab = Lab::open(repo, &name)?;
        all_explained &= grade_all(&Scratch::new(repo, &lab, "mutants"))?;
    }
    Ok(Outcome::of(all_explained))
}

/// Grades every mutant of one lab. Returns whether each one that passed is an expected survivor.
fn grade_all(scratch: &Scratch<'_>) -> Result<bool> {
    let file = scratch.lab.folder.join("survivors.toml");
    let expected: Survivors =
        if file.exists() { repo::read_toml(&file)? } else { Survivors::default() };
    let mut caught = 0;
    let mut not_compiling = 0;
    let mut explained = 0;
    let mut missed = 0;
    for mutant in list_mutants(scratch)? {
        let line = apply(scratch, &mutant)?;
        match scratch.grade()?.failure.map(|failure| failure.status()) {
            Some(Status::DoesNotCompile) => not_compiling += 1,
            Some(_) => caught += 1,
            None if expected.contains(&line) => explained += 1,
            None => {
                let location = format!("{}:{}", mutant.file, mutant.span.start.line);
                ui::say(format!("  {} {location}: {line}", ui::bad("missed")));
                missed += 1;
            }
        }
    }
    let name = &scratch.lab.name;
    ui::say(format!(
        "{name}: {caught} caught, {explained} explained, {missed} missed, {not_compiling} do not compile"
    ));
    Ok(missed == 0)
}

/// Writes the reference with this one change into `scratch`, and returns the changed line.
fn apply(scratch: &Scratch<'_>, mutant: &Mutant) -> Result<String> {
    scratch.write_reference()?;
    let mut text = scratch.read(&mutant.file)?;
    let Span { start, end } = &mutant.span;
    text.replace_range(start.offset(&text)..end.offset(&text), &mutant.replacement);
    scratch.write(&mutant.file, &text)?;
    Ok(text.lines().nth(start.line - 1).unwrap_or_default().trim().to_string())
}

/// Checks that the unchanged reference passes, and asks cargo-mutants for its mutants.
fn list_mutants(scratch: &Scratch<'_>) -> Result<Vec<Mutant>> {
    scratch.write_reference()?;
    ensure!(scratch.grade()?.passed(), "the reference of {} does not pass", scratch.lab.name);
    let mut command = cargo(&scratch.folder, "mutants --list --json");
    let output =
        command.args(scratch.lab.files.iter().flat_map(|file| ["--file", &file.path])).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "this needs `cargo install --locked cargo-mutants`:\n{errors}"
    );
    serde_json::from_slice(&output.stdout).context("cannot read what cargo-mutants listed")
}
