//! Runs a lab's specs on a folder, stage by stage, up to the first failure.

mod compile;
mod explain;
mod grader;
mod guard;
mod runner;
mod source;
mod specs;
mod stage;
mod verdict;
mod visibility;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::compile::Profile;
use self::compile::{Progress, Target};
pub use self::explain::{explain, progress, status_words};
pub use self::grader::Grader;
pub use self::guard::{Ending, run as guarded};
pub use self::source::{fingerprint, learners_files};
pub use self::specs::{Kind, Spec, modules, read_specs};
pub use self::stage::{Stage, Status};
pub use self::verdict::{Failure, Problem, Verdict};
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
    let target = Target { repo, lab, folder, source: fingerprint(lab, folder)? };
    let build = target.build_program(name, profile, &Progress::start())?;
    let error = build.error.map(|error| error.text).unwrap_or_default();
    build.program.with_context(|| format!("the {name} does not compile:\n{error}"))
}
