//! Builds an attempt as each spec needs it, and runs the specs in order.

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result};

use super::compile::{Build, Progress, Target};
use super::runner::Runner;
use super::source::{fingerprint, learners_files};
use super::specs::Spec;
use super::stage::Status;
use super::verdict::{Failure, Problem, StageResult, Verdict};
use super::visibility;
use crate::cargo::Backend;
use crate::lab::Lab;
use crate::repo::Repo;

/// Grades the code in one folder. It makes each build only when a spec first needs it, so that
/// the first verdict does not wait for the model checkers.
pub struct Grader<'a> {
    target: Target<'a>,
    builds: BTreeMap<Backend, Build>,
}

impl<'a> Grader<'a> {
    pub fn new(repo: &'a Repo, lab: &'a Lab, folder: &'a Path) -> Result<Self> {
        let target = Target { repo, lab, folder, source: fingerprint(lab, folder)? };
        Ok(Self { target, builds: BTreeMap::new() })
    }

    /// Runs `specs` stage by stage, up to the first failure.
    pub fn run_all(mut self, specs: &[Spec]) -> Result<Verdict> {
        let mut stages = Vec::new();
        let mut failure = None;
        for specs in specs.chunk_by(|one, next| one.stage == next.stage) {
            let name = specs[0].stage;
            let mut stage =
                StageResult { name, status: Status::NotRun, passed: 0, specs: specs.len() };
            if failure.is_none() {
                (stage.passed, failure) = self.run_stage(specs)?;
                stage.status = failure.as_ref().map_or(Status::Passed, |failure| failure.status());
            }
            stages.push(stage);
        }
        let warnings = self.builds.remove(&Backend::Std).unwrap_or_default().warnings;
        Ok(Verdict { source: self.target.source, stages, failure, warnings })
    }

    /// Returns how many specs passed, and the failure of the next one if there was any.
    fn run_stage(&mut self, specs: &[Spec]) -> Result<(usize, Option<Box<Failure>>)> {
        for (passed, spec) in specs.iter().enumerate() {
            self.build_in_parallel(spec.kind.backends())?;
            if let Some(failure) = self.run_spec(spec)? {
                return Ok((passed, Some(failure)));
            }
        }
        Ok((specs.len(), None))
    }

    /// Runs one spec on each of its builds in turn. Returns `None` if it passes on all of them.
    pub fn run_spec(&mut self, spec: &Spec) -> Result<Option<Box<Failure>>> {
        for &backend in spec.kind.backends() {
            self.build_in_parallel(&[backend])?;
            if let Some(problem) = self.problem_before_running(backend)? {
                return Ok(Some(Failure::before_any_spec(spec.stage, backend, problem)));
            }
            let program = self.builds[&backend].program.as_deref();
            let program = program.context("cargo built no test program")?;
            let runner = Runner { program, folder: self.target.folder, backend };
            if let Some(failure) = runner.run(spec)? {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// Looks for a reason why no spec can run on this build.
    fn problem_before_running(&self, backend: Backend) -> Result<Option<Problem>> {
        if backend.is_model_checker() {
            let Target { lab, folder, .. } = self.target;
            for file in learners_files(lab, folder)? {
                if let Some(unseen) = visibility::check(&file, folder)? {
                    return Ok(Some(Problem::Unseen(unseen)));
                }
            }
        }
        Ok(self.builds[&backend].error.clone().map(Problem::DoesNotCompile))
    }

    /// Makes those of the builds that have not been made yet.
    fn build_in_parallel(&mut self, backends: &[Backend]) -> Result<()> {
        let missing: Vec<_> = backends.iter().filter(|it| !self.builds.contains_key(it)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let progress = Progress::start();
        let build = |backend| Ok((backend, self.target.build_specs(backend, &progress)?));
        let builds: Result<Vec<_>> = thread::scope(|scope| {
            let threads = missing.into_iter().map(|&backend| scope.spawn(move || build(backend)));
            let threads: Vec<_> = threads.collect();
            threads.into_iter().map(|thread| thread.join().expect("no build panics")).collect()
        });
        self.builds.extend(builds?);
        Ok(())
    }
}
