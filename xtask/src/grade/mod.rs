//! Runs a lab's specs on a folder, stage by stage, up to the first failure.

mod compile;
mod explain;
mod guard;
mod runner;
mod specs;
mod verdict;
mod visibility;

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};

use self::compile::{Build, Progress, Target};
pub use self::explain::{explain, progress, status_words};
pub use self::guard::{Ending, run as guarded};
use self::runner::Runner;
pub use self::specs::{Spec, modules};
use self::verdict::StageResult;
pub use self::verdict::{Failure, Problem, Stage, Status, Verdict};
use crate::cargo::Backend;
use crate::lab::{Lab, scaffold};
use crate::repo::{self, Repo};

/// `None` is a pass.
type Finding = Option<Box<Failure>>;

/// The stages that this lab has, each with its specs.
pub fn stages(repo: &Repo, lab: &Lab) -> Result<Vec<(Stage, Vec<Spec>)>> {
    let mut stages = Vec::new();
    for stage in Stage::ALL {
        stages.push((stage, specs::of_stage(&repo.path(&lab.specs), stage)?));
    }
    stages.retain(|(_, specs)| !specs.is_empty());
    ensure!(!stages.is_empty(), "{} has no specs", lab.specs.display());
    Ok(stages)
}

/// The source files in `folder` that the lab does not supply.
pub fn learners_files(lab: &Lab, folder: &Path) -> Result<Vec<PathBuf>> {
    let source = folder.join("src");
    let mut files = if source.exists() { repo::rust_files_under(&source)? } else { Vec::new() };
    files.retain(|file| !lab.given.keys().any(|given| file.starts_with(folder.join(given))));
    Ok(files)
}

/// Changes whenever the learner's code does.
pub fn fingerprint(lab: &Lab, folder: &Path) -> Result<String> {
    // A file that vanishes in the middle of a save counts as empty.
    let contents = |file: &PathBuf| std::fs::read(file).unwrap_or_default();
    let both =
        |file: &PathBuf| repo::relative(file, folder) + &scaffold::fingerprint(contents(file));
    Ok(scaffold::fingerprint(learners_files(lab, folder)?.iter().map(both).collect::<String>()))
}

pub fn run(repo: &Repo, lab: &Lab, folder: &Path) -> Result<Verdict> {
    let stages = stages(repo, lab)?;
    let source = fingerprint(lab, folder)?;
    let target = Target { repo, lab, folder, source: &source };
    let build = target.build(Backend::Std, &Progress::start())?;
    let mut grader = Grader { target, builds: vec![(Backend::Std, build)] };

    let (mut results, mut failure) = (Vec::new(), None);
    for (stage, specs) in stages {
        let mut result =
            StageResult { name: stage, status: Status::NotRun, passed: 0, specs: specs.len() };
        if failure.is_none() {
            (result.passed, failure) = grader.run_stage(stage, &specs)?;
            result.status = failure.as_ref().map_or(Status::Passed, |failure| failure.status());
        }
        results.push(result);
    }
    let warnings = grader.builds.swap_remove(0).1.warnings;
    Ok(Verdict { source, stages: results, failure, warnings })
}

/// Builds the attempt's `demo` or `race`, optimised.
pub fn build_program(repo: &Repo, lab: &Lab, folder: &Path, name: &str) -> Result<PathBuf> {
    let target = Target { repo, lab, folder, source: &fingerprint(lab, folder)? };
    let arguments = ["--release", "--features", "demo-kit", "--bin", name];
    let Build { program, error, .. } =
        target.build_with(&arguments, Backend::Std, &Progress::start())?;
    program.with_context(|| {
        format!("the {name} does not compile:\n{}", error.map(|it| it.text).unwrap_or_default())
    })
}

struct Grader<'a> {
    target: Target<'a>,
    builds: Vec<(Backend, Build)>,
}

impl Grader<'_> {
    /// How many specs passed, and what stopped the next.
    fn run_stage(&mut self, stage: Stage, specs: &[Spec]) -> Result<(usize, Finding)> {
        for (passed, spec) in specs.iter().enumerate() {
            let finding = match spec.is_race {
                true => self.run_race(stage, spec)?,
                false => self.run_spec(stage, spec, Backend::Std)?,
            };
            if finding.is_some() {
                return Ok((passed, finding));
            }
        }
        Ok((specs.len(), None))
    }

    /// loom goes first: what it finds, it finds every time, and with the fewest calls.
    fn run_race(&mut self, stage: Stage, spec: &Spec) -> Result<Finding> {
        if self.builds.len() == 1 {
            if let Some(problem) = self.find_unseen_lock()? {
                return Ok(Some(Failure::before_any_spec(stage, Backend::Loom, problem)));
            }
            self.build_for_checkers()?;
        }
        let backends = [Backend::Loom, Backend::Shuttle, Backend::Std].into_iter();
        let mut findings = backends.map(|backend| self.run_spec(stage, spec, backend));
        findings.find_map(Result::transpose).transpose()
    }

    fn find_unseen_lock(&self) -> Result<Option<Problem>> {
        let Target { lab, folder, .. } = self.target;
        let files = learners_files(lab, folder)?;
        let unseen = files.iter().find_map(|file| visibility::check(file, folder).transpose());
        Ok(unseen.transpose()?.map(Problem::Unseen))
    }

    /// Not before they are needed, so that a first verdict does not wait for them.
    fn build_for_checkers(&mut self) -> Result<()> {
        let (target, progress) = (self.target, Progress::start());
        let (loom, shuttle) = thread::scope(|scope| {
            let shuttle = scope.spawn(|| target.build(Backend::Shuttle, &progress));
            (target.build(Backend::Loom, &progress), shuttle.join())
        });
        let shuttle = shuttle.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.builds.extend([(Backend::Loom, loom?), (Backend::Shuttle, shuttle?)]);
        Ok(())
    }

    fn run_spec(&self, stage: Stage, spec: &Spec, backend: Backend) -> Result<Finding> {
        let (_, build) = self.builds.iter().find(|build| build.0 == backend).context("no build")?;
        if let Some(error) = build.error.clone() {
            let problem = Problem::DoesNotCompile(error);
            return Ok(Some(Failure::before_any_spec(stage, backend, problem)));
        }
        let program = build.program.as_deref().context("cargo built no test program")?;
        Runner { program, folder: self.target.folder, backend }.run(stage, spec)
    }
}
