//! Runs a lab's specs on a folder, stage by stage, up to the first failure.

mod compile;
mod explain;
mod grader;
mod guard;
mod own_tests;
mod runner;
mod source;
mod specs;
mod stage;
mod usage;
mod verdict;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::compile::Profile;
use self::compile::{Progress, Target};
pub use self::explain::{explain, progress, rc_warning, status_words};
pub use self::grader::Grader;
pub use self::guard::{Ending, run as guarded};
pub use self::own_tests::OwnTests;
pub use self::source::{fingerprint, learners_files};
pub use self::specs::{Kind, Spec, modules, read_specs};
pub use self::stage::{Stage, Status};
pub use self::verdict::{Failure, Problem, Verdict};
use crate::cargo::Backend;
use crate::lab::Lab;
use crate::repo::Repo;

/// The lab's specs, in the order in which they run.
pub fn specs(repo: &Repo, lab: &Lab) -> Result<Vec<Spec>> {
    let specs = read_specs(&repo.path(&lab.specs))?;
    ensure!(!specs.is_empty(), "{} has no specs", lab.specs.display());
    Ok(specs)
}

/// Grades the code in `folder` by all of the lab's specs.
pub fn run(repo: &Repo, lab: &Lab, folder: &Path) -> Result<Verdict> {
    Grader::new(repo, lab, folder)?.run_all(&specs(repo, lab)?)
}

/// Builds the program called `name`, which is `demo` or `race`, on the code in `folder`.
pub fn build_program(
    repo: &Repo,
    lab: &Lab,
    folder: &Path,
    name: &str,
    profile: Profile,
) -> Result<PathBuf> {
    let build = Target::new(repo, lab, folder)?.build_program(name, profile, &Progress::start())?;
    build.into_program().with_context(|| format!("the {name} does not compile"))
}

/// Builds the specs on the code in `folder` for a debugger, and returns the test program.
pub fn build_with_symbols(
    repo: &Repo,
    lab: &Lab,
    folder: &Path,
    backend: Backend,
) -> Result<PathBuf> {
    let target = Target::new(repo, lab, folder)?;
    target.build_specs(backend, Profile::Debug, &Progress::start())?.into_program()
}
