//! `cargo xtask verify-labs`: the proof that a lab's specs tell right from wrong.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::cargo::{Backend, cargo, succeeds};
use crate::grade::{self, Stage, Status, Verdict};
use crate::lab::{Lab, extras};
use crate::repo::{self, Repo};
use crate::scratch::Scratch;
use crate::{Outcome, ui};

#[derive(clap::Args, Default)]
pub struct Options {
    /// Only this lab
    name: Option<String>,
    /// Print what a learner would be told about each pitfall
    #[arg(long)]
    show: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pitfalls {
    pitfall: Vec<Pitfall>,
}

/// A plausible wrong edit of the reference.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Pitfall {
    name: String,
    /// The first spec to fail, which also fixes the stage.
    caught_by: String,
    file: String,
    /// Text that occurs exactly once, and what replaces it.
    edits: Vec<(String, String)>,
}

pub fn run(repo: &Repo, options: &Options) -> Result<Outcome> {
    let mut sound = true;
    for name in repo::select("lab", options.name.as_deref(), Lab::names(repo)?)? {
        ui::say(ui::strong(&name));
        let lab = Lab::open(repo, &name)?;
        check_wording(repo, &lab)?;
        sound &= Scratch::new(repo, &lab, "verify").verify(options.show)?;
    }
    Ok(Outcome::of(sound))
}

/// Runs clippy on each starter and reference, which compile only as part of an attempt.
pub fn lint_labs(repo: &Repo) -> Result<bool> {
    let mut clean = true;
    for lab in Lab::all(repo)? {
        let scratch = Scratch::new(repo, &lab, "verify");
        scratch.write_starter()?;
        clean &= scratch.lint()?;
        scratch.write_reference()?;
        clean &= scratch.lint()?;
    }
    Ok(clean)
}

fn check_wording(repo: &Repo, lab: &Lab) -> Result<()> {
    ensure!(!lab.brief()?.trim().is_empty(), "the brief is empty");
    ensure!(!lab.follow_ups.is_empty(), "there are no follow-up questions");
    let stages = grade::stages(repo, lab)?;
    for name in lab.spec_hints.keys() {
        let exists = stages.iter().flat_map(|(_, specs)| specs).any(|spec| spec.name == *name);
        ensure!(exists, "there are hints for {name}, but no such spec");
    }
    for (stage, specs) in stages {
        let has_hints = lab.hints.get(&stage).is_some_and(|hints| !hints.is_empty());
        ensure!(has_hints, "the {stage} stage has no hints");
        for spec in specs {
            ensure!(!spec.behaviour.is_empty(), "{} needs a doc comment to fail with", spec.name);
        }
    }
    Ok(())
}

impl Scratch<'_> {
    fn verify(&self, show: bool) -> Result<bool> {
        self.write_starter()?;
        let mut sound =
            self.expect("the starter compiles cleanly and fails", false, |verdict| {
                verdict.warnings.is_empty() && verdict.stages[0].status == Status::NotWritten
            })?;
        self.write_reference()?;
        sound &= self.expect("the reference passes", false, Verdict::passed)?;

        let demo = extras::demo(self.repo, self.lab, &self.folder)?;
        let race = extras::race(self.repo, self.lab, &self.folder)?;
        ui::say(format!("  {} the demo and the race run", ui::good("ok    ")));
        if show {
            ui::say(ui::indent(&format!("{demo}\n{race}")));
        }

        let pitfalls: Pitfalls = repo::read_toml(&self.lab.folder.join("pitfalls.toml"))?;
        for pitfall in pitfalls.pitfall {
            self.write_pitfall(&pitfall).with_context(|| format!("pitfall {:?}", pitfall.name))?;
            let claim = format!("{}: caught by {}", pitfall.name, pitfall.caught_by);
            sound &= self.expect(&claim, show, |verdict| is_caught(verdict, &pitfall))?;
        }
        Ok(sound)
    }

    fn expect(&self, claim: &str, show: bool, holds: impl Fn(&Verdict) -> bool) -> Result<bool> {
        let verdict = self.grade()?;
        let held = holds(&verdict);
        ui::say(format!("  {} {claim}", if held { ui::good("ok    ") } else { ui::bad("FAILED") }));
        if show || !held {
            let folder = self.repo.show(&self.folder);
            let failure =
                verdict.failure.map(|failure| grade::explain(&failure, self.lab, &folder));
            let text = failure.unwrap_or("every stage passed".into());
            let warnings = if held { String::new() } else { verdict.warnings.concat() };
            ui::say(format!("{}\n", ui::indent(&ui::indent(&(warnings + &text)))));
        }
        Ok(held)
    }

    fn write_pitfall(&self, pitfall: &Pitfall) -> Result<()> {
        self.write_reference()?;
        let mut text = self.read(&pitfall.file)?;
        for (old, new) in &pitfall.edits {
            let count = text.matches(old).count();
            ensure!(count == 1, "{old:?} must occur once in {}, not {count} times", pitfall.file);
            text = text.replace(old, new);
        }
        self.write(&pitfall.file, &text)
    }

    fn lint(&self) -> Result<bool> {
        let mut clippy = cargo(&self.folder, "clippy --quiet --all-features -- --deny warnings");
        Backend::Std.select(&mut clippy);
        succeeds(&mut clippy)
    }
}

/// A race must be caught by a checker. Real threads would catch it only when they were lucky.
fn is_caught(verdict: &Verdict, pitfall: &Pitfall) -> bool {
    verdict.failure.as_ref().is_some_and(|failure| {
        // On a busy machine, work that grows may reach the deadline before the spec's verdict.
        let too_slow = failure.stage == Stage::Scale && failure.status() == Status::TimedOut;
        (failure.status() == Status::Failed || too_slow)
            && failure.spec.as_ref().is_some_and(|spec| {
                spec.name == pitfall.caught_by && spec.is_race == (failure.backend != Backend::Std)
            })
    })
}
