//! `cargo xtask verify-labs`: the proof that a lab's specs tell right from wrong.

use anyhow::{Context, Result, ensure};

use crate::cargo::{Backend, cargo, succeeds};
use crate::grade::{self, Failure, Grader, Spec, Stage, Status};
use crate::lab::{Lab, extras};
use crate::pitfall::Pitfall;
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
    /// Also prove that each pitfall passes every spec before the one that catches it
    #[arg(long)]
    order: bool,
}

pub fn run(repo: &Repo, options: &Options) -> Result<Outcome> {
    let mut sound = true;
    for name in repo::select("lab", options.name.as_deref(), Lab::names(repo)?)? {
        ui::say(ui::strong(&name));
        let lab = Lab::open(repo, &name)?;
        let specs = grade::specs(repo, &lab)?;
        check_wording(&lab, &specs)?;
        let proof = Proof { scratch: Scratch::new(repo, &lab, "verify"), specs, options };
        sound &= proof.starter_fails()? & proof.reference_passes()?;
        for pitfall in Pitfall::all(&lab)? {
            let caught = proof.catches(&pitfall);
            sound &= caught.with_context(|| format!("pitfall {:?}", pitfall.name))?;
        }
    }
    Ok(Outcome::of(sound))
}

/// Runs clippy on each starter and reference, which compile only as part of an attempt.
pub fn lint_labs(repo: &Repo) -> Result<bool> {
    let mut clean = true;
    for lab in Lab::all(repo)? {
        let scratch = Scratch::new(repo, &lab, "lint");
        let lint = || {
            let mut clippy =
                cargo(&scratch.folder, "clippy --quiet --all-features -- --deny warnings");
            Backend::Std.select(&mut clippy)?;
            succeeds(&mut clippy)
        };
        scratch.write_starter()?;
        clean &= lint()?;
        scratch.write_reference()?;
        clean &= lint()?;
    }
    Ok(clean)
}

/// Checks that the lab has all the text that a learner can be shown.
fn check_wording(lab: &Lab, specs: &[Spec]) -> Result<()> {
    ensure!(!lab.brief()?.trim().is_empty(), "the brief is empty");
    ensure!(!lab.follow_ups.is_empty(), "there are no follow-up questions");
    for name in lab.spec_hints.keys() {
        let exists = specs.iter().any(|spec| spec.name == *name || spec.module() == name);
        ensure!(exists, "there are hints for {name}, but no such spec or module");
    }
    for spec in specs {
        let has_hints = lab.hints.get(&spec.stage).is_some_and(|hints| !hints.is_empty());
        ensure!(has_hints, "the {} stage has no hints", spec.stage);
        ensure!(!spec.behaviour.is_empty(), "{} needs a doc comment to fail with", spec.name);
    }
    Ok(())
}

/// The checks of one lab. Each prints its result, and returns whether it held.
struct Proof<'a> {
    scratch: Scratch<'a>,
    specs: Vec<Spec>,
    options: &'a Options,
}

impl Proof<'_> {
    fn starter_fails(&self) -> Result<bool> {
        self.scratch.write_starter()?;
        let Scratch { repo, lab, folder } = &self.scratch;
        let verdict = Grader::new(repo, lab, folder)?.unoptimised().run_all(&self.specs)?;
        let held = verdict.warnings.is_empty() && verdict.stages[0].status == Status::NotWritten;
        report("the starter compiles cleanly and fails", held);
        if !held {
            ui::say(verdict.warnings.concat());
            self.explain(verdict.failure.as_deref());
        }
        Ok(held)
    }

    fn reference_passes(&self) -> Result<bool> {
        let Scratch { repo, lab, folder } = &self.scratch;
        self.scratch.write_reference()?;
        let verdict = self.scratch.grade()?;
        report("the reference passes", verdict.passed());
        if !verdict.passed() {
            self.explain(verdict.failure.as_deref());
            return Ok(false);
        }
        let demo = extras::try_both(repo, lab, folder)?;
        report("the demo and the race run", true);
        if self.options.show {
            ui::say(ui::indent(&demo));
        }
        Ok(true)
    }

    fn catches(&self, pitfall: &Pitfall) -> Result<bool> {
        let Scratch { repo, lab, folder } = &self.scratch;
        let spec = self.specs.iter().find(|spec| spec.name == pitfall.caught_by);
        let spec = spec.with_context(|| format!("there is no spec {}", pitfall.caught_by))?;
        pitfall.write(&self.scratch)?;
        let failure = if self.options.order {
            self.scratch.grade()?.failure
        } else if spec.stage == Stage::Scale {
            Grader::new(repo, lab, folder)?.run_spec(spec)?
        } else {
            Grader::new(repo, lab, folder)?.unoptimised().run_spec(spec)?
        };
        let held = failure.as_ref().is_some_and(|failure| pitfall.is_caught_by(failure));
        report(&format!("{}: caught by {}", pitfall.name, spec.name), held);
        if self.options.show || !held {
            self.explain(failure.as_deref());
        }
        Ok(held)
    }

    /// Prints what a learner would be told.
    fn explain(&self, failure: Option<&Failure>) {
        let Scratch { repo, lab, folder } = &self.scratch;
        let text = failure.map(|failure| grade::explain(failure, lab, &repo.show(folder)));
        let text = text.unwrap_or("nothing failed".into());
        ui::say(format!("{}\n", ui::indent(&ui::indent(&text))));
    }
}

fn report(claim: &str, held: bool) {
    ui::say(format!("  {} {claim}", if held { ui::good("ok    ") } else { ui::bad("FAILED") }));
}
