//! `cargo xtask mutants`: every small change that cargo-mutants can make to a reference, graded.
//!
//! cargo-mutants lists the changes. The harness grades them, so that they meet the same stages,
//! model checkers and guards as a learner's code.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::cargo::cargo;
use crate::grade::Status;
use crate::lab::Lab;
use crate::repo::{self, Repo};
use crate::scratch::Scratch;
use crate::{Outcome, ui};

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

/// Both count from 1.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

/// `survivors.toml`: the mutants that no fair spec can reject, each by its changed line.
#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
struct Survivors {
    survivor: Vec<Survivor>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Survivor {
    lines: Vec<String>,
    #[serde(rename = "why")]
    _why: String,
}

impl Position {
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

fn grade_all(scratch: &Scratch<'_>) -> Result<bool> {
    let file = scratch.lab.folder.join("survivors.toml");
    let known: Survivors =
        if file.exists() { repo::read_toml(&file)? } else { Survivors::default() };
    let (mut caught, mut unviable, mut explained, mut missed) = (0, 0, 0, 0);
    for mutant in list(scratch)? {
        scratch.write_reference()?;
        let mut text = scratch.read(&mutant.file)?;
        let Span { start, end } = &mutant.span;
        text.replace_range(start.offset(&text)..end.offset(&text), &mutant.replacement);
        scratch.write(&mutant.file, &text)?;
        let line = text.lines().nth(start.line - 1).unwrap_or_default().trim().to_string();
        match scratch.grade()?.failure.map(|failure| failure.status()) {
            Some(Status::DoesNotCompile) => unviable += 1,
            Some(_) => caught += 1,
            None if known.survivor.iter().any(|it| it.lines.contains(&line)) => explained += 1,
            None => {
                ui::say(format!("  {} {}:{}: {line}", ui::bad("missed"), mutant.file, start.line));
                missed += 1;
            }
        }
    }
    let name = &scratch.lab.name;
    ui::say(format!(
        "{name}: {caught} caught, {explained} explained, {missed} missed, {unviable} do not compile"
    ));
    Ok(missed == 0)
}

fn list(scratch: &Scratch<'_>) -> Result<Vec<Mutant>> {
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
