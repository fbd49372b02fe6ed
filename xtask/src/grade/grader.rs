//! Builds an attempt as each spec needs it, and runs the specs in order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::{iter, thread};

use anyhow::{Context, Result};

use super::compile::{Build, Profile, Progress, Target};
use super::runner::Runner;
use super::specs::{Kind, Spec};
use super::stage::{Stage, Status};
use super::usage::{self, Usage};
use super::verdict::{Failure, Problem, StageResult, Verdict};
use crate::cargo::Backend;
use crate::lab::Lab;
use crate::repo::Repo;

/// How many specs of the later stages run at once.
const WORKERS: usize = 2;

/// Grades the code in one folder. It makes each build only when a spec first needs it, so that
/// the first verdict does not wait for the model checkers.
pub struct Grader<'a> {
    target: Target<'a>,
    builds: BTreeMap<Backend, Build>,
    usages: Vec<Usage>,
    /// The profile of the ordinary build. The others are never optimised: a model checker spends its
    /// time in its own code, and a counted build must keep its loops.
    profile: Profile,
}

impl<'a> Grader<'a> {
    pub fn new(repo: &'a Repo, lab: &'a Lab, folder: &'a Path) -> Result<Self> {
        let target = Target::new(repo, lab, folder)?;
        Ok(Self {
            target,
            builds: BTreeMap::new(),
            usages: usage::all(lab, folder)?,
            profile: Profile::Dev,
        })
    }

    /// Leaves out optimisation, which saves time if only one small spec is to run.
    pub fn unoptimised(self) -> Self {
        Self { profile: Profile::Unoptimised, ..self }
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
        let has_threads = specs.iter().any(|spec| spec.stage == Stage::Threads);
        let threads_remain =
            has_threads && failure.as_ref().is_some_and(|failure| failure.stage <= Stage::Threads);
        let rc_before_threads = self.first_usage(Usage::is_rc).filter(|_| threads_remain);
        Ok(Verdict { source: self.target.source, stages, failure, warnings, rc_before_threads })
    }

    /// Returns how many specs passed, and the failure of the next one if there was any.
    fn run_stage(&mut self, specs: &[Spec]) -> Result<(usize, Option<Box<Failure>>)> {
        let mut passed = 0;
        for specs in specs.chunk_by(|one, next| one.kind == next.kind) {
            self.build_in_parallel(specs[0].kind.backends())?;
            // The early stages are quick, and a stopwatch should have the machine to itself.
            let alone = specs[0].stage < Stage::Threads || specs[0].kind == Kind::Growth;
            let workers = if alone { 1 } else { WORKERS };
            if let Some((index, failure)) = self.first_failure(specs, workers) {
                return Ok((passed + index, Some(failure?)));
            }
            passed += specs.len();
        }
        Ok((passed, None))
    }

    /// Runs `specs`, whose builds are made, on several threads. Returns the earliest in the list that
    /// fails, with its index, so the verdict does not depend on which of them ends first.
    fn first_failure(
        &self,
        specs: &[Spec],
        workers: usize,
    ) -> Option<(usize, Result<Box<Failure>>)> {
        let queue = Mutex::new(specs.iter().enumerate());
        let next = || queue.lock().expect("no worker panics").next();
        let work = || {
            let failure = iter::from_fn(next).find_map(|(index, spec)| {
                let mut backends = spec.kind.backends().iter();
                let failure = backends.find_map(|&backend| self.run_on(spec, backend).transpose());
                Some((index, failure?))
            });
            // After a failure, the specs that have not started are left out.
            while next().is_some() {}
            failure
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
            let failures =
                workers.into_iter().filter_map(|it| it.join().expect("no worker panics"));
            failures.min_by_key(|(index, _)| *index)
        })
    }

    /// Runs one spec on each of its builds in turn. Returns `None` if it passes on all of them.
    pub fn run_spec(&mut self, spec: &Spec) -> Result<Option<Box<Failure>>> {
        for &backend in spec.kind.backends() {
            self.build_in_parallel(&[backend])?;
            if let Some(failure) = self.run_on(spec, backend)? {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// Runs one spec on a build that has been made.
    fn run_on(&self, spec: &Spec, backend: Backend) -> Result<Option<Box<Failure>>> {
        if let Some(problem) = self.problem_before_running(backend) {
            return Ok(Some(Failure::before_any_spec(spec.stage, backend, problem)));
        }
        let program = self.builds[&backend].programs.first();
        let program = program.context("cargo built no test program")?;
        let spinning = self.first_usage(Usage::is_spinning);
        let runner = Runner { program, folder: self.target.folder, backend, spinning };
        let Some(mut failure) = runner.run(spec)? else { return Ok(None) };
        if self.target.lab.exact_arithmetic && failure.status() == Status::Failed {
            failure.float = self.first_usage(Usage::is_float);
        }
        Ok(Some(failure))
    }

    /// Looks for a reason why no spec can run on this build.
    fn problem_before_running(&self, backend: Backend) -> Option<Problem> {
        if backend.is_model_checker() {
            if let Some(usage) = self.first_usage(|it| it.is_spinning() && it.is_from_std()) {
                return Some(Problem::Spins(Some(usage)));
            }
            if let Some(usage) = self.first_usage(Usage::is_std_sync) {
                return Some(Problem::StdSync(usage));
            }
        }
        self.builds[&backend].error.clone().map(Problem::DoesNotCompile)
    }

    fn first_usage(&self, wanted: fn(&Usage) -> bool) -> Option<Usage> {
        self.usages.iter().find(|usage| wanted(usage)).cloned()
    }

    /// Makes those of the builds that have not been made yet.
    fn build_in_parallel(&mut self, backends: &[Backend]) -> Result<()> {
        let missing: Vec<_> = backends.iter().filter(|it| !self.builds.contains_key(it)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let progress = Progress::start();
        let build = |backend| {
            let profile = if backend == Backend::Std { self.profile } else { Profile::Unoptimised };
            Ok((backend, self.target.build_specs(backend, profile, &progress)?))
        };
        let builds: Result<Vec<_>> = thread::scope(|scope| {
            let threads = missing.into_iter().map(|&backend| scope.spawn(move || build(backend)));
            let threads: Vec<_> = threads.collect();
            threads.into_iter().map(|thread| thread.join().expect("no build panics")).collect()
        });
        self.builds.extend(builds?);
        Ok(())
    }
}
